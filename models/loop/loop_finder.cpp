#include "models/loop/loop_finder.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "models/program/launch_record.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kFewestRounds = 3;
// An inner loop with this share of the outer one's kinds of work is the step.
constexpr double kMostKinds = 0.8;
// A model has fewer layers than this, and an epoch more steps. A loop of only a few launches is neither.
constexpr std::size_t kMostLayers = 150;
constexpr std::size_t kShortestModel = 16;
// A longer round is too large to report. It gives way to an inner loop with this share of its weight.
constexpr std::size_t kLongestRound = 8192;
constexpr double kStandsForOuter = 0.7;

struct Candidate {
  std::uint64_t anchor = 0;
  const std::vector<std::size_t>* starts = nullptr;
  std::size_t length = 0;
  std::size_t typical_start = 0;
  double weight = 0;
};

bool is_about(std::size_t distance, std::size_t length) {
  constexpr std::size_t one_in = 10;
  return std::max(distance, length) - std::min(distance, length) <= length / one_in;
}

class LoopFinder {
 public:
  explicit LoopFinder(std::span<const LoopItem> items) : items_(items), weight_before_(items.size() + 1) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      weight_before_[index + 1] = weight_before_[index] + items[index].weight;
      if (index > 0)
        starts_[mixed_key(mixed_key(1, items[index - 1].signature), items[index].signature)].push_back(index - 1);
    }
  }

  // Returns a candidate of each length. Of those that are about as good, the one that shows first is where a round
  // begins.
  [[nodiscard]] std::map<std::size_t, Candidate> candidates(const std::set<std::uint64_t>& known) const {
    std::map<std::size_t, std::vector<Candidate>> by_length;
    for (const auto& [anchor, starts] : starts_) {
      if (const auto candidate = candidate_at(anchor, starts)) by_length[candidate->length].push_back(*candidate);
    }
    std::map<std::size_t, Candidate> best;
    for (const auto& [length, rivals] : by_length) {
      const double most = std::ranges::max(rivals, {}, &Candidate::weight).weight;
      best[length] = std::ranges::min(rivals, {}, [&](const Candidate& each) {
        return std::tuple(each.weight < kAsGood * most, !known.contains(each.anchor), each.starts->front());
      });
      best[length].weight = most;
    }
    return best;
  }

  [[nodiscard]] std::unordered_set<std::uint64_t> kinds_in(const Candidate& candidate) const {
    std::unordered_set<std::uint64_t> kinds;
    for (const LoopItem& item : items_.subspan(candidate.typical_start, candidate.length)) kinds.insert(item.signature);
    return kinds;
  }

  [[nodiscard]] bool ends_step(const Candidate& candidate) const {
    return std::ranges::any_of(items_.subspan(candidate.typical_start, candidate.length), &LoopItem::ends_step);
  }

  // What follows a round before the next begins, such as logging or the end of the program, is no part of it.
  [[nodiscard]] FoundLoop rounds_of(Candidate candidate) const {
    const std::size_t lead = lead_of(candidate);
    std::vector<std::size_t> starts = *candidate.starts;
    for (std::size_t& start : starts) start -= lead;
    candidate.typical_start -= lead;
    const auto kinds = kinds_in(candidate);
    const auto is_round = [&](std::size_t begin, std::size_t end) {
      const auto known = std::count_if(items_.begin() + static_cast<std::ptrdiff_t>(begin),
                                       items_.begin() + static_cast<std::ptrdiff_t>(end),
                                       [&](const LoopItem& item) { return kinds.contains(item.signature); });
      return static_cast<double>(known) >= kMostKinds * static_cast<double>(end - begin);
    };
    const auto is_typical = [&](std::size_t begin) {
      return begin + candidate.length <= items_.size() &&
             std::ranges::equal(items_.subspan(begin, candidate.length),
                                items_.subspan(candidate.typical_start, candidate.length), {}, &LoopItem::signature,
                                &LoopItem::signature);
    };
    FoundLoop loop{candidate.anchor};

    for (std::size_t index = 0; index < starts.size(); ++index) {
      std::size_t begin = starts[index];
      const std::size_t next = index + 1 < starts.size() ? starts[index + 1] : items_.size();
      for (; begin + candidate.length <= next && is_typical(begin); begin += candidate.length)
        loop.rounds.push_back({begin, begin + candidate.length});
      if (begin == starts[index] && is_about(next - begin, candidate.length) && is_round(begin, next))
        loop.rounds.push_back({begin, next});
    }
    for (const FoundLoop::Round& round : loop.rounds)
      loop.weight += weight_before_[round.end] - weight_before_[round.begin];
    return loop;
  }

 private:
  // A round that begins with a loop of its own has its anchor only after that. Returns how far in it lies.
  [[nodiscard]] std::size_t lead_of(const Candidate& candidate) const {
    const std::size_t first = candidate.starts->front(), end = candidate.typical_start + candidate.length;
    std::size_t lead = 0;
    while (lead < std::min(first, candidate.length - 1) &&
           items_[first - lead - 1].signature == items_[end - lead - 1].signature)
      ++lead;
    return 2 * lead >= candidate.length ? lead : 0;
  }

  [[nodiscard]] std::optional<Candidate> candidate_at(std::uint64_t anchor,
                                                      const std::vector<std::size_t>& starts) const {
    constexpr double least_regular = 0.6;
    if (starts.size() < kFewestRounds) return std::nullopt;
    std::vector<std::pair<std::size_t, std::size_t>> rounds;  // by length, and then by start
    for (std::size_t index = 1; index < starts.size(); ++index)
      rounds.emplace_back(starts[index] - starts[index - 1], starts[index - 1]);
    const auto median = rounds.begin() + (std::ssize(rounds) - 1) / 2;
    std::nth_element(rounds.begin(), median, rounds.end());
    Candidate candidate{anchor, &starts, median->first, median->second};
    std::erase_if(rounds, [&](const auto& round) { return !is_about(round.first, candidate.length); });
    if (static_cast<double>(rounds.size()) < least_regular * static_cast<double>(starts.size() - 1))
      return std::nullopt;
    rounds.emplace_back(std::min(candidate.length, items_.size() - starts.back()), starts.back());
    for (const auto& [length, start] : rounds)
      candidate.weight += weight_before_[start + length] - weight_before_[start];
    return candidate;
  }

  std::span<const LoopItem> items_;
  std::vector<double> weight_before_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> starts_;
};

}  // namespace

std::optional<FoundLoop> find_loop(std::span<const LoopItem> items, const std::set<std::uint64_t>& known) {
  const LoopFinder finder(items);
  const std::map<std::size_t, Candidate> candidates = finder.candidates(known);
  double most = 0;
  for (const auto& [length, candidate] : candidates) most = std::max(most, candidate.weight);
  const auto longest = [&](std::size_t limit, double share) -> const Candidate* {
    const auto found = std::find_if(candidates.rbegin(), candidates.rend(), [&](const auto& entry) {
      return entry.first <= limit && entry.second.weight >= share * most;
    });
    return found != candidates.rend() ? &found->second : nullptr;
  };
  const Candidate* outer = longest(items.size(), kAsGood);
  if (outer == nullptr || most <= 0) return std::nullopt;
  if (const Candidate* inner = longest(kLongestRound, kStandsForOuter);
      inner != nullptr && outer->length > kLongestRound)
    outer = inner;

  const auto outer_kinds = static_cast<double>(finder.kinds_in(*outer).size());
  const Candidate* step = outer;
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile std::views::reverse
  for (auto entry = candidates.rbegin(); entry != candidates.rend(); ++entry) {
    const Candidate& inner = entry->second;
    if (inner.length >= step->length || inner.weight < kAsGood * outer->weight ||
        finder.ends_step(inner) != finder.ends_step(*step))
      continue;
    if (static_cast<double>(finder.kinds_in(inner).size()) >= kMostKinds * outer_kinds ||
        (inner.length >= kShortestModel && step->length >= kMostLayers * inner.length))
      step = &inner;
  }
  FoundLoop loop = finder.rounds_of(*step);
  return loop.rounds.size() >= kFewestRounds ? std::optional(std::move(loop)) : std::nullopt;
}

}  // namespace warpbound

#include "reports/html/rank_data.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "reports/job_labels.hpp"
#include "reports/joined_rows.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

// Each is about 1 MB of the page.
constexpr std::size_t kMostKeptInFull = 200;
constexpr std::size_t kMostTotals = 150'000;

std::ptrdiff_t place_of(const ParallelJob& job, int run) { return &job.rank_of(run) - job.ranks.data(); }

Json spread_json(const ParallelJob& job, const Spread& spread) {
  return {{"least_us", encode(spread.least_us)},
          {"median_us", encode(spread.median_us)},
          {"most_us", encode(spread.most_us)},
          {"most_place", place_of(job, spread.most_run)}};
}

void add_to_progressions(Json& progressions, std::int64_t number, std::string_view middle = "") {
  if (!progressions.empty() && progressions.back()[3].get_ref<const std::string&>() == middle) {
    Json& last = progressions.back();
    const auto first = last[0].get<std::int64_t>();
    const auto count = last[2].get<std::int64_t>();
    if (count == 1) last[1] = number - first;
    if (first + count * last[1].get<std::int64_t>() == number) {
      last[2] = count + 1;
      return;
    }
  }
  progressions.push_back({number, 0, 1, middle});
}

void add_key_ending(Json& progressions, std::string_view ending) {
  const std::size_t mark = ending.rfind('#');
  int number = 0;
  if (mark != std::string_view::npos) std::from_chars(ending.data() + mark + 1, ending.data() + ending.size(), number);
  const bool is_numbered = number > 0 && ending.substr(mark) == concat("#", number);
  add_to_progressions(progressions, is_numbered ? number : 0, is_numbered ? ending.substr(0, mark) : ending);
}

// What all the members' keys begin with, short of their numbers.
std::string stem_of_keys(const Report& full, const std::vector<int>& members) {
  std::string stem = base_key(full.kernels[members.front()].observation);
  for (const int member : members) {
    const std::string& key = full.kernels[member].key;
    stem.erase(std::mismatch(stem.begin(), stem.end(), key.begin(), key.end()).first, stem.end());
  }
  // Half a character would not survive as JSON.
  while (!stem.empty() && static_cast<unsigned char>(stem.back()) >= 0x80) stem.pop_back();
  return stem;
}

Json in_four_digits(double time_us) {
  if (!(time_us > 0)) return 0;
  const double scale = std::pow(10.0, std::clamp(3 - std::floor(std::log10(time_us)), 0.0, 6.0));
  return encode(std::round(time_us * scale) / scale);
}

}  // namespace

Json job_json(const ParallelJob& job) {
  Json ranks = Json::array();
  for (const RankTimes& rank : job.ranks) {
    ranks.push_back({{"name", rank_label(rank)},
                     {"rank", encode(rank.rank)},
                     {"process", encode(rank.rank ? std::nullopt : rank.process)},
                     {"own_work_us", in_four_digits(rank.own_work_us())}});
  }
  Json stragglers = Json::array();
  for (const Straggler& straggler : job.stragglers) {
    stragglers.push_back({{"place", place_of(job, straggler.run)},
                          {"excess_us", encode(straggler.excess_us)},
                          {"kernel", encode(straggler.kernel)},
                          {"kernel_excess_us", encode(straggler.kernel_excess_us)}});
  }
  Json spreads = Json::array();
  for (const auto& [name, spread] : spread_rows(job)) spreads.emplace_back(spread_json(job, spread))["name"] = name;
  return {{"run", job.run},
          {"headline", job_headline(job)},
          {"stragglers_sentence", stragglers_sentence(job)},
          {"warnings", job_warnings(job)},
          {"ranks", std::move(ranks)},
          {"stragglers", std::move(stragglers)},
          {"usual_work_us", encode(job.own_work.median_us)},
          {"has_collectives", job.collectives.has_value()},
          {"spreads", std::move(spreads)}};
}

Json kernel_ranks_json(const Report& full, const ParallelJob& job, const KernelAcrossRanks& kernel) {
  const std::string stem = stem_of_keys(full, kernel.members);
  const bool has_room = static_cast<std::size_t>(kernel.kernel) * job.ranks.size() < kMostTotals;
  Json places = Json::array();
  Json keys = Json::array();
  Json totals = Json::array();
  for (const int index : kernel.members) {
    const KernelReport& member = full.kernels[index];
    add_to_progressions(places, place_of(job, member.run));
    add_key_ending(keys, std::string_view(member.key).substr(stem.size()));
    if (has_room) totals.push_back(in_four_digits(member.observation.timing.total_us.value_or(0)));
  }
  return {{"spread", spread_json(job, kernel.total)},
          {"typical_place", place_of(job, kernel.typical_run)},
          {"disagreement", disagreement_label(job, kernel)},
          {"stem", stem},
          {"places", std::move(places)},
          {"keys", std::move(keys)},
          {"totals_us", std::move(totals)}};
}

std::vector<int> kernels_kept_in_full(const Report& full, const std::optional<JoinedRanks>& joined) {
  if (!joined) return {};
  const ParallelJob& job = joined->job;
  std::set<int> members;
  for (const KernelAcrossRanks& kernel : job.kernels) members.insert(kernel.members.begin(), kernel.members.end());
  if (members.size() <= kMostKeptInFull) return {members.begin(), members.end()};

  std::vector<int> kept;
  const auto keep = [&](std::optional<int> member) {
    if (member && kept.size() < kMostKeptInFull && members.erase(*member) > 0) kept.push_back(*member);
  };
  const auto keep_of_run = [&](const KernelAcrossRanks& kernel, int run) {
    for (const int member : kernel.members) {
      if (full.kernels[member].run == run) keep(member);
    }
  };
  for (const Straggler& straggler : job.stragglers) {
    if (straggler.kernel) keep_of_run(job.kernels[*straggler.kernel], straggler.run);
  }
  if (full.gate) {
    for (const auto& violation : joined_rows(full.gate->violations, full, joined)) keep(violation.row->kernel);
  }
  if (full.comparison) {
    for (const auto& change : joined_rows(full.comparison->changes, full, joined)) keep(change.row->kernel);
  }
  for (const KernelAcrossRanks& kernel : job.kernels) {
    keep(kernel.members.front());
    keep_of_run(kernel, kernel.total.most_run);
  }
  return kept;
}

}  // namespace warpbound

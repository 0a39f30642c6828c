#include "analyzer/gates/pairing.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analyzer/gates/comparison.hpp"
#include "analyzer/gates/launch_sets.hpp"
#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

enum Trait : unsigned { kFile = 1, kLaunch = 2, kResources = 4, kShared = 8, kRank = 16 };

std::string traits_of(const Report& report, const KernelReport& kernel, unsigned traits) {
  const Observation& observation = kernel.observation;
  const Resources& resources = observation.resources;
  const LaunchShape& launch = observation.launch;
  std::string text = base_key(observation);
  if ((traits & kRank) != 0 && kernel.run < std::ssize(report.runs))
    text += concat("|", report.runs[kernel.run].rank.value_or(0));
  if ((traits & kFile) != 0) text += concat("|", file_tag(observation));
  if ((traits & kLaunch) != 0) {
    for (const auto& size : {launch.grid, launch.block}) {
      for (const std::int64_t extent : size.value_or(Dim3{})) text += concat("|", extent);
    }
    text += concat("|", launch.dynamic_shared_bytes.value_or(0));
  }
  if ((traits & kShared) != 0) text += concat("|", resources.static_shared_bytes.value_or(-1));
  if ((traits & kResources) != 0) {
    text += concat("|", resources.registers.value_or(-1), "|", resources.stack_bytes.value_or(-1), "|",
                   resources.spill_store_bytes.value_or(-1));
  }
  return text;
}

// A program's rows of one configuration differ in their work. They are listed by total time, which changes places more
// easily than one launch's time does. Other kernels keep their order.
std::tuple<int, int, double> place_in_program(const Report& report, const KernelReport& kernel) {
  if (kernel.run >= std::ssize(report.runs) || !kernel.observation.timing.total_us) return {};
  return {report.runs[kernel.run].rank.value_or(0), kernel.run, kernel.observation.time_us.value_or(0)};
}

auto burden_of(const KernelReport* kernel) {
  const Resources& resources = kernel->observation.resources;
  return std::tuple(resources.stack_bytes, -kernel->assessment.occupancy.warps_per_sm.value_or(0), resources.registers,
                    kernel->compared_time_us());
}

// How to pair several kernels that have the same identity.
enum class Choice {
  in_order,
  nearest_size,     // Pair the launches that are nearest in size.
  only_if_unique,   // Pair them only if each side has just one.
  by_burden,        // Pair the heaviest with the heaviest, so that the input's order cannot make one seem worse.
  by_least_burden,  // Likewise, but if more were removed than added, the lighter ones count.
};

class Pairing {
 public:
  using Kernels = std::vector<const KernelReport*>;

  Pairing(const Report& baseline, const Report& report, bool pairs_unlike_work)
      : baseline_(baseline), report_(report), pairs_unlike_work_(pairs_unlike_work), partners_(report.kernels.size()) {}

  void leave_out(const KernelReport* before, const KernelReport* after) {
    used_.insert(before);
    taken_.insert(after);
  }

  // Pairs the remaining kernels that have equal identities.
  template <class Identity>
  void pair_by(Identity identity, Choice choice) {
    std::map<std::string, std::pair<Kernels, Kernels>> groups;
    for (const KernelReport& kernel : report_.kernels) {
      if (!taken_.contains(&kernel)) groups[identity(report_, kernel)].second.push_back(&kernel);
    }
    for (const KernelReport& kernel : baseline_.kernels) {
      if (!groups.empty() && !used_.contains(&kernel)) groups[identity(baseline_, kernel)].first.push_back(&kernel);
    }
    for (auto& entry : groups) pair_group(entry.second.first, entry.second.second, choice);
  }

  [[nodiscard]] const Kernels& partners() const { return partners_; }

 private:
  void pair_group(Kernels& before, Kernels& after, Choice choice) {
    if (before.empty() || after.empty()) return;
    if (choice == Choice::only_if_unique && (before.size() > 1 || after.size() > 1)) return;
    if (choice == Choice::nearest_size && threads_of(after.front()->observation) > 0)
      return pair_nearest(before, after);
    if (choice == Choice::by_burden || choice == Choice::by_least_burden) {
      for (Kernels* side : {&before, &after}) std::ranges::stable_sort(*side, std::greater<>(), burden_of);
      if (choice == Choice::by_least_burden && before.size() > after.size())
        before.erase(before.begin(), before.end() - std::ssize(after));
    } else if (before.size() == after.size()) {
      std::ranges::stable_sort(before, {},
                               [&](const KernelReport* each) { return place_in_program(baseline_, *each); });
      std::ranges::stable_sort(after, {}, [&](const KernelReport* each) { return place_in_program(report_, *each); });
    }
    for (std::size_t place = 0; place < std::min(before.size(), after.size()); ++place)
      pair(before[place], after[place]);
  }

  // Sizes that all grew or all shrank keep their order.
  void pair_nearest(Kernels& before, Kernels& after) {
    const auto size_of = [](const KernelReport* kernel) { return std::log1p(threads_of(kernel->observation)); };
    for (Kernels* side : {&before, &after}) std::ranges::stable_sort(*side, {}, size_of);
    const bool fewer_came = after.size() < before.size();
    const Kernels &fewer = fewer_came ? after : before, &more = fewer_came ? before : after;
    for (std::size_t place = 0, other = 0; place < fewer.size(); ++place, ++other) {
      const auto distance = [&](std::size_t at) { return std::abs(size_of(more[at]) - size_of(fewer[place])); };
      while (more.size() - other > fewer.size() - place && distance(other + 1) <= distance(other)) ++other;
      pair(fewer_came ? more[other] : fewer[place], fewer_came ? fewer[place] : more[other]);
    }
  }

  void pair(const KernelReport* before, const KernelReport* after) {
    if (!pairs_unlike_work_ && !KernelPair{*before, *after}.is_like_work()) return;
    partners_[after - report_.kernels.data()] = before;
    leave_out(before, after);
  }

  const Report& baseline_;
  const Report& report_;
  bool pairs_unlike_work_;
  Kernels partners_;
  std::set<const KernelReport*> used_;   // of the baseline
  std::set<const KernelReport*> taken_;  // of the input
};

// The architecture and a sweep point's values.
std::string target_of(const Observation& observation) {
  return base_key(observation).substr(stable_name(observation).size());
}

// "tile<float,8>" gives "tile<float,>". A bool is spelled as a number here.
std::string without_values(std::string_view name) {
  std::string text;
  for (const char letter : name) {
    const bool in_word = !text.empty() && in_identifier(text.back());
    if (in_word || std::isdigit(static_cast<unsigned char>(letter)) == 0) text += letter;
  }
  return text;
}

}  // namespace

std::vector<const KernelReport*> pair_kernels(const Report& baseline, const Report& report) {
  Pairing pairing(baseline, report, false);
  // Among kernels of one name, those that agree in most are paired first, so that one change shows as one.
  for (const unsigned traits : std::initializer_list<unsigned>{
           kRank | kFile | kLaunch | kShared | kResources, kFile | kLaunch | kShared | kResources,
           kFile | kLaunch | kShared, kFile | kLaunch, kFile, kLaunch | kShared | kResources, kLaunch | kShared,
           kLaunch, 0}) {
    pairing.pair_by([&](const Report& side, const KernelReport& kernel) { return traits_of(side, kernel, traits); },
                    (traits & kLaunch) != 0 ? Choice::in_order : Choice::nearest_size);
  }
  const auto pair_by = [&](auto identity, Choice choice) {
    pairing.pair_by([&](const Report&, const KernelReport& kernel) { return identity(kernel.observation); }, choice);
  };
  pair_by([](const Observation& each) { return name_without_signature(each) + target_of(each); },
          Choice::only_if_unique);
  // The two runs may have been on different GPUs.
  pair_by(
      [](const Observation& each) {
        return base_key({Naming{.name = stable_name(each), .parameters = each.parameters}});
      },
      Choice::only_if_unique);
  // A template may have been instantiated with another tile size, or another value of any kind.
  pair_by([](const Observation& each) { return without_values(name_without_signature(each)) + target_of(each); },
          Choice::only_if_unique);
  return pairing.partners();
}

std::vector<const KernelReport*> guess_predecessors(const Report& baseline, const Report& report,
                                                    const std::vector<const KernelReport*>& partners) {
  Pairing pairing(baseline, report, true);
  for (std::size_t index = 0; index < partners.size(); ++index) {
    const KernelReport& kernel = report.kernels[index];
    if (partners[index] != nullptr || is_recorded(kernel.observation)) pairing.leave_out(partners[index], &kernel);
  }
  const auto pair_by = [&](auto identity, Choice choice) {
    pairing.pair_by(
        [&](const Report&, const KernelReport& kernel) {
          return concat(identity(kernel.observation), "@", capability_of(kernel.observation));
        },
        choice);
  };
  pair_by(name_without_signature, Choice::by_least_burden);
  pair_by([](const Observation& each) { return without_values(name_without_signature(each)); },
          Choice::by_least_burden);
  pair_by(template_name, Choice::by_least_burden);
  // A kernel may have been renamed, with or without a change of parameters.
  pair_by([](const Observation& each) { return parameter_list(stable_name(each)); }, Choice::by_burden);
  pair_by([](const Observation&) { return ""; }, Choice::by_burden);
  return pairing.partners();
}

}  // namespace warpbound

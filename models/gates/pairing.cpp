#include "models/gates/pairing.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "models/base/demangle.hpp"
#include "models/base/kernel_names.hpp"
#include "models/base/strings.hpp"
#include "models/gates/kernel_identity.hpp"

namespace warpbound {
namespace {

enum Trait : unsigned { kFile = 1, kLaunch = 2, kResources = 4, kShared = 8 };

std::string traits_of(const Observation& observation, unsigned traits) {
  const Resources& resources = observation.resources;
  const LaunchShape& launch = observation.launch;
  std::string text = base_key(observation);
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
  if (kernel.run >= std::ssize(report.runs) || !report.runs[kernel.run].program) return {};
  return {report.runs[kernel.run].rank.value_or(0), kernel.run, kernel.observation.time_us.value_or(0)};
}

class Pairing {
 public:
  Pairing(const Report& baseline, const Report& report)
      : baseline_(baseline), report_(report), partners_(report.kernels.size()) {}

  // Pairs the kernels still alone that have equal identities, in order; or only where each side has just one.
  template <class Identity>
  void pair_by(Identity identity, bool only_if_unique = false) {
    std::map<std::string, std::pair<std::deque<const KernelReport*>, std::vector<std::size_t>>> groups;
    for (const KernelReport& kernel : baseline_.kernels) {
      if (!taken_.contains(&kernel)) groups[identity(kernel.observation)].first.push_back(&kernel);
    }
    for (std::size_t index = 0; index < partners_.size(); ++index) {
      if (partners_[index] == nullptr) groups[identity(report_.kernels[index].observation)].second.push_back(index);
    }
    for (auto& entry : groups) {
      auto& [before, after] = entry.second;
      if (only_if_unique && (before.size() != 1 || after.size() != 1)) continue;
      if (before.size() == after.size()) {
        std::stable_sort(before.begin(), before.end(), [&](const KernelReport* a, const KernelReport* b) {
          return place_in_program(baseline_, *a) < place_in_program(baseline_, *b);
        });
        std::stable_sort(after.begin(), after.end(), [&](std::size_t a, std::size_t b) {
          return place_in_program(report_, report_.kernels[a]) < place_in_program(report_, report_.kernels[b]);
        });
      }
      for (std::size_t place = 0; place < std::min(before.size(), after.size()); ++place) {
        partners_[after[place]] = before[place];
        taken_.insert(before[place]);
      }
    }
  }

  [[nodiscard]] const std::vector<const KernelReport*>& partners() const { return partners_; }

 private:
  const Report& baseline_;
  const Report& report_;
  std::vector<const KernelReport*> partners_;
  std::set<const KernelReport*> taken_;
};

// Tools spell a template's arguments differently, and a parameter may have been added.
std::string without_signature(const Observation& observation) {
  return plain_spelling(function_name(stable_name(observation)));
}

}  // namespace

std::vector<const KernelReport*> pair_kernels(const Report& baseline, const Report& report) {
  Pairing pairing(baseline, report);
  // Among kernels of one name, those that agree in most are paired first, so that one change shows as one.
  for (const unsigned traits : std::initializer_list<unsigned>{
           kFile | kLaunch | kShared | kResources, kFile | kLaunch | kShared, kFile | kLaunch, kFile,
           kLaunch | kShared | kResources, kLaunch | kShared, kLaunch, 0}) {
    pairing.pair_by([&](const Observation& observation) { return traits_of(observation, traits); });
  }
  pairing.pair_by(
      [](const Observation& observation) {
        return concat(without_signature(observation), base_key(observation).substr(stable_name(observation).size()));
      },
      true);
  // Runs on two GPUs.
  pairing.pair_by(
      [](const Observation& observation) {
        return base_key({.name = stable_name(observation), .parameters = observation.parameters});
      },
      true);
  return pairing.partners();
}

}  // namespace warpbound

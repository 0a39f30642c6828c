#include "analyzer/gates/absent_kernels.hpp"

#include <map>

#include "analyzer/gates/kernel_index.hpp"
#include "analyzer/gates/launch_sets.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

std::string file_name_of(const Observation& observation) {
  const std::string origin = observation.origin.value_or("");
  return origin.substr(origin.rfind('/') + 1);
}

// Tells a kernel that was removed from one that the input may have left out.
class Completeness {
 public:
  explicit Completeness(const Report& report) {
    for (const Run& run : report.runs) {
      Omissions& most = run.command == "inspect" ? of_builds_ : of_recordings_;
      if (most != Omissions::kernels && run.may_omit != Omissions::none) most = run.may_omit;
    }
    for (const KernelReport& kernel : report.kernels) {
      files_.insert(file_name_of(kernel.observation));
      keys_.insert(base_key(kernel.observation));
    }
  }

  // The kernel and the run are the baseline's.
  [[nodiscard]] bool may_have_left_out(const Observation& kernel, const Run& run) const {
    const Omissions omissions = is_recorded(kernel) ? of_recordings_ : of_builds_;
    // A folder has a kernel in its object and again in its library, and a program's shapes come and go.
    const bool repeats_mean_little = run.may_omit != Omissions::kernels || kernel.timing.total_us;
    if (repeats_mean_little && keys_.contains(base_key(kernel))) return false;
    return omissions == Omissions::kernels || (omissions == Omissions::files && !files_.contains(file_name_of(kernel)));
  }

 private:
  Omissions of_builds_ = Omissions::none;
  Omissions of_recordings_ = Omissions::none;
  std::set<std::string> files_;
  std::set<std::string> keys_;
};

std::string kernels_text(const std::vector<const KernelReport*>& kernels) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < std::min(kernels.size(), most_named); ++index)
    names.push_back(distinct_label(*kernels[index]));
  return concat(plural(std::ssize(kernels), "kernel"), " of the baseline: ", join(names, ", "),
                kernels.size() > most_named ? ", ..." : "");
}

}  // namespace

Gate gate_absent_kernels(const Report& baseline, const Report& report, const std::set<const KernelReport*>& succeeded,
                         const Policy& policy, const KernelNames& names_of_kernel) {
  std::vector<int> absent;
  for (int index = 0; index < std::ssize(baseline.kernels); ++index) {
    if (!succeeded.contains(&baseline.kernels[index])) absent.push_back(index);
  }
  if (absent.empty()) return {};
  const KernelIndex index(baseline, names_of_kernel);
  std::map<int, const Policy::Exemption*> exemptions;
  for (const Policy::Exemption& exemption : policy.exemptions) {
    if (!exemption.rules.empty()) continue;
    for (const int kernel : index.selected_by(exemption.selector)) exemptions[kernel] = &exemption;
  }
  const Completeness completeness(report);
  std::map<std::optional<std::string>, std::vector<const KernelReport*>> doubtful;  // by the exemption's reason
  std::vector<const KernelReport*> removed;
  for (const int each : absent) {
    const KernelReport& kernel = baseline.kernels[each];
    if (completeness.may_have_left_out(kernel.observation, baseline.runs.at(kernel.run))) {
      doubtful[exemptions.contains(each) ? std::optional(exemptions[each]->reason) : std::nullopt].push_back(&kernel);
    } else {
      removed.push_back(&kernel);
    }
  }
  Gate gate;
  for (const auto& [reason, kernels] : doubtful) {
    gate.violations.push_back(
        {.ruling = reason ? Ruling::exempt : Ruling::undecided,
         .message = concat("the input cannot show that it is whole, and lacks ", kernels_text(kernels),
                           reason ? "" : "; exempt what was removed on purpose, or renew the baseline"),
         .reason = reason,
         .unread = true});
  }
  if (!removed.empty()) gate.notes.push_back(concat("The input no longer has ", kernels_text(removed), "."));
  return gate;
}

}  // namespace warpbound

#include "models/gates/comparability.hpp"

#include <set>

#include "models/base/lists.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// What a report says of the GPU of one kernel.
struct NamedGpu {
  const DeviceProfile* profile = nullptr;
  std::string recorded;  // the input's own name for it, which holds whatever profile was used

  NamedGpu(const Report& report, const KernelReport& kernel) : profile(report.device_of(kernel)) {
    if (kernel.run >= std::ssize(report.runs)) return;
    const std::vector<std::string>& gpus = report.runs[kernel.run].gpus;
    const std::set<std::string> names(gpus.begin(), gpus.end());
    recorded = join({names.begin(), names.end()}, " and ");
  }

  [[nodiscard]] std::string full_name() const {
    return !recorded.empty() || profile == nullptr ? recorded : profile->display_name;
  }
};

using TwoNames = std::pair<std::string, std::string>;

// Equal where nothing tells the two apart.
TwoNames telling_names(const NamedGpu& then, const NamedGpu& now) {
  const bool both_recorded = !then.recorded.empty() && !now.recorded.empty();
  if (then.profile == nullptr || now.profile == nullptr || (both_recorded && then.recorded != now.recorded))
    return {then.full_name(), now.full_name()};
  const DeviceProfile &before = *then.profile, &after = *now.profile;
  if (before.name != after.name) return {before.name, after.name};
  if (before.sm_count != after.sm_count)
    return {concat(before.name, " with ", before.sm_count, " SMs"), concat("one with ", after.sm_count)};
  // Such a profile's short name is only a guess at the model.
  if (before.source == ProfileSource::attributes && after.source == ProfileSource::attributes)
    return {before.display_name, after.display_name};
  return {};
}

void add_unread_parts(const Report& report, std::string_view side, std::vector<std::string>& caveats) {
  for (const Run& run : report.runs) {
    for (const std::string& part : run.unread) caveats.push_back(concat("Not read of the ", side, ": ", part));
  }
  std::int64_t partly_read = 0, disbelieved = 0;
  for (const KernelReport& kernel : report.kernels) {
    partly_read += kernel.observation.unread ? 1 : 0;
    disbelieved += kernel.assessment.disbelieved.empty() ? 0 : 1;
  }
  if (partly_read > 0)
    caveats.push_back(concat("Only partly read in the ", side, ": ", plural(partly_read, "kernel"), "."));
  if (disbelieved > 0)
    caveats.push_back(
        concat("With figures that cannot be true in the ", side, ": ", plural(disbelieved, "kernel"), "."));
}

}  // namespace

std::optional<std::string> gpu_mismatch(const Report& baseline, const KernelReport& before, const Report& report,
                                        const KernelReport& after) {
  auto [then, now] = telling_names({baseline, before}, {report, after});
  const int old_capability = capability_of(before.observation);
  const int new_capability = capability_of(after.observation);
  if (then == now && old_capability != 0 && new_capability != 0) {
    then = concat("sm_", old_capability);
    now = concat("sm_", new_capability);
  }
  if (then == now) return std::nullopt;
  constexpr std::string_view unnamed = "a GPU that it does not name";
  return concat("the baseline was ", after.observation.simulation ? "simulated" : "timed", " on ",
                then.empty() ? unnamed : then, " and the input on ", now.empty() ? unnamed : now);
}

std::vector<std::string> comparison_caveats(const Report& baseline, const Report& report,
                                            const std::vector<const KernelReport*>& partners) {
  std::vector<std::string> caveats;
  for (std::size_t index = 0; index < partners.size(); ++index) {
    const KernelReport& after = report.kernels[index];
    if (partners[index] == nullptr || !partners[index]->compared_time_us() || !after.compared_time_us()) continue;
    const auto mismatch = gpu_mismatch(baseline, *partners[index], report, after);
    if (mismatch) add_once(caveats, concat("The times are from two GPUs: ", *mismatch, "."));
  }
  add_unread_parts(baseline, "baseline", caveats);
  add_unread_parts(report, "input", caveats);
  return caveats;
}

}  // namespace warpbound

#include "analyzer/gpu/runner/proof.hpp"

#include "analyzer/gpu/runner/timing.hpp"
#include "models/base/arithmetic.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/occupancy/ladder.hpp"

namespace warpbound {
namespace {

constexpr double kBudgetMs = 10;
void with_fewer_blocks(LoadedKernel& kernel, const Device& device, Observation& observation) {
  const Launch& launch = kernel.job().launch;
  const Architecture& arch = architecture_named(concat("sm_", device.attributes().capability));
  const int sms = device.attributes().sm_count;
  const int resident = observation.reported.blocks_per_sm.value_or(1);
  const auto in_use = static_cast<int>(std::min<std::int64_t>(resident, divide_up(volume(launch.grid), sms)));
  const BlockNeeds needs{.threads = static_cast<int>(volume(launch.block)),
                         .static_shared_bytes = observation.resources.static_shared_bytes.value_or(0),
                         .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                         .carveout_percent = launch.carveout_percent};
  const auto count = [&](std::int64_t shared_bytes, int percent) {
    return kernel.helpers().residents().count(needs.threads, shared_bytes, percent);
  };
  for (const Padding& padding : block_ladder(arch, needs, resident, in_use, count)) {
    kernel.set_shared_memory(padding.dynamic_shared_bytes, padding.carveout_percent);
    observation.experiments.push_back({padding.blocks_per_sm, sms, time_kernel(kernel, nullptr, kBudgetMs).median_us});
  }
}

void with_fewer_sms(LoadedKernel& kernel, const Device& device, Observation& observation) {
  const int sms = device.attributes().sm_count;
  for (const int wanted : sm_ladder(sms)) {
    const SmPartition partition(device.handle(), wanted, kernel.job().launch.cluster.has_value());
    if (partition.sms() >= sms) continue;
    observation.experiments.push_back({observation.experiments.front().blocks_per_sm, partition.sms(),
                                       time_kernel(kernel, partition.stream(), kBudgetMs).median_us});
  }
}

}  // namespace

void run_experiments(LoadedKernel& kernel, const Device& device, Observation& observation) {
  observation.experiments.push_back({observation.reported.blocks_per_sm.value_or(1), device.attributes().sm_count,
                                     time_kernel(kernel, nullptr, kBudgetMs).median_us});
  const auto attempt = [&](std::string_view name, auto experiment) {
    try {
      experiment(kernel, device, observation);
    } catch (const Error& error) {
      if (error.failure() == Failure::bad_input) throw;  // A fault has poisoned the process.
      observation.notes.push_back(concat("The experiment with fewer ", name, " was cut short: ", error.what(), "."));
    }
    kernel.set_shared_memory(kernel.job().launch.dynamic_shared_bytes, kernel.job().launch.carveout_percent);
  };
  attempt("blocks", with_fewer_blocks);
  attempt("SMs", with_fewer_sms);
}

}  // namespace warpbound

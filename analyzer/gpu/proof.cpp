#include "analyzer/gpu/proof.hpp"

#include "analyzer/gpu/timing.hpp"
#include "models/base/arithmetic.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/occupancy/calculator.hpp"

namespace warpbound {
namespace {

constexpr double kBudgetMs = 10;
// Each step takes about a quarter away: enough to stand clear of the noise, little enough to stay near the launch.
constexpr double kFirstStep = 0.76;
constexpr double kLaterStep = 0.5;
constexpr int kBlockPoints = 3;

void with_fewer_blocks(LoadedKernel& kernel, const Device& device, Observation& observation) {
  const Job& job = kernel.job();
  const Architecture& arch = architecture_named(concat("sm_", device.attributes().capability));
  const int sms = device.attributes().sm_count;
  const int resident = observation.reported.blocks_per_sm.value_or(1);
  const auto in_use = static_cast<int>(std::min<std::int64_t>(resident, divide_up(volume(job.grid), sms)));
  const BlockNeeds needs{.threads = static_cast<int>(volume(job.block)),
                         .static_shared_bytes = observation.resources.static_shared_bytes.value_or(0),
                         .dynamic_shared_bytes = job.dynamic_shared_bytes,
                         .carveout_percent = job.carveout_percent};
  // Padding alone would make the driver shrink L1, so the carveout is pinned and the padding stays within it.
  const Allocation allocation = residency(arch, needs).allocation;
  const std::int64_t needed = std::max<std::int64_t>(allocation.total_shared_bytes, kKiB) * resident;
  const std::int64_t carveout =
      job.carveout_percent ? allocation.shared_bytes_per_sm : carveout_holding(arch, std::max(needed, 32 * kKiB));
  const int percent = carveout_percent_for(arch, carveout);

  int most = static_cast<int>(kFirstStep * in_use);
  int points = 0;
  for (int target = most; target >= 1 && points < kBlockPoints; target = std::min(target - 1, most)) {
    const std::int64_t share = carveout / target / arch.shared_allocation_unit * arch.shared_allocation_unit;
    const std::int64_t shared_bytes =
        std::min<std::int64_t>(share - arch.reserved_shared_bytes, arch.shared_bytes_per_block);
    if (shared_bytes < needs.shared_bytes()) continue;
    const int counted = kernel.helpers().count_resident_blocks(needs.threads, shared_bytes, percent);
    if (counted > most || counted < 1) continue;
    kernel.set_shared_memory(shared_bytes - needs.static_shared_bytes, percent);
    observation.experiments.push_back({counted, sms, time_kernel(kernel, nullptr, kBudgetMs).median_us});
    most = static_cast<int>(kLaterStep * counted);
    ++points;
  }
}

void with_fewer_sms(LoadedKernel& kernel, const Device& device, Observation& observation) {
  const int sms = device.attributes().sm_count;
  for (const double share : {kFirstStep - 0.03, kLaterStep - 0.01}) {
    const SmPartition partition(device, std::max(2, static_cast<int>(share * sms) / 2 * 2),
                                kernel.job().cluster.has_value());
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
    kernel.set_shared_memory(kernel.job().dynamic_shared_bytes, kernel.job().carveout_percent);
  };
  attempt("blocks", with_fewer_blocks);
  attempt("SMs", with_fewer_sms);
}

}  // namespace warpbound

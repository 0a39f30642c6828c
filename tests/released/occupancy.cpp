#include "models/occupancy.hpp"

#include "models/architecture.hpp"
#include "models/inspection.hpp"
#include "models/launch_occupancy.hpp"
#include "models/occupancy_advice.hpp"
#include "user.hpp"

using namespace warpbound;

namespace {

void use_inspection(const Architecture& arch) {
  Observation unlaunched{.name = "unlaunched", .demangled = "unlaunched", .arch = "sm_90", .resources = {64}};
  Occupancy occupancy = occupancy_of(unlaunched, arch, std::nullopt);
  add_cliff_at_other_block_sizes(unlaunched, arch, occupancy);
  CHECK(nearest_gain(occupancy)->message.starts_with("8 registers fewer gives 56% at "));

  unlaunched.extra_metrics[std::string(kSpillInstructions)] = 3;
  CHECK(spill_instructions(unlaunched) == 3 && kernels_alike(unlaunched) == 1 && spill_bytes({}) == 0);
  std::vector<KernelReport> kernels{report_of(counted_copy()).kernels[0], report_of(unlaunched).kernels[0]};
  CHECK(gravest_concern(kernels[1]) == Concern::spills && !has_concern(kernels[0], Concern::cannot_launch));
  CHECK(comes_before(kernels[0], kernels[1], KernelOrder::name));
  sort_kernels(kernels, KernelOrder::concern);
  CHECK(kernels[0].observation.name == "unlaunched" && runs_on("sm_80", "sm_86"));
}

}  // namespace

void use_occupancy() {
  const Architecture& arch = architecture_named("sm_90");
  CHECK(find_architecture("H100") == &arch && architectures().size() >= 21);
  CHECK(compiler_target("9.0") == "sm_90" && compute_capability("sm_90a") == 90);

  const BlockNeeds needs{256, 64};
  const Residency resident = residency(arch, needs);
  CHECK(resident.blocks == 4 && tightest(resident.limits) == 4 && resident.allocation.registers == 16384);
  CHECK(limiters_of(resident.limits) == std::vector{Resource::registers});
  CHECK(carveout_holding(arch, 9000) == 16384 && carveout_percent_for(arch, 16384) == 7);

  CHECK(nearest_cliffs(arch, needs).at(0).message == "16 registers fewer gives a fifth block");
  CHECK(most_allowing(arch, needs, Resource::registers, 5) == 48 && !best_block_sizes(arch, needs, 1024).empty());
  CHECK(launch_problems(arch, {2048}).at(0).find("too large") != std::string::npos);
  CHECK(launch_notes(arch, {.dynamic_shared_bytes = 65536}).at(0).find("opt-in") != std::string::npos);
  CHECK(occupancy_curves(arch, needs).size() == 3);

  const Occupancy occupancy = occupancy_of(counted_copy(), arch, 132);
  CHECK(occupancy.waves->blocks_per_wave == 396 && !occupancy.cliffs.at(0).message.empty());
  use_inspection(arch);
}

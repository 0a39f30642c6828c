#include "models/inspection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

// What a compiler or an author can usually give up without harm: half of a step of registers, or a padding row.
constexpr double kFewRegisters = 4;
constexpr double kFewSharedBytes = 512;

// 1 at the limit of "a few".
double effort_of(const Cliff& cliff) {
  const auto change = static_cast<double>(std::abs(cliff.change));
  if (cliff.resource == Resource::barriers) return change;
  return change / (cliff.resource == Resource::registers ? kFewRegisters : kFewSharedBytes);
}

std::int64_t count_in(const Observation& observation, std::string_view metric, double least) {
  for (const auto& [name, value] : observation.extra_metrics) {
    if (name == metric) return static_cast<std::int64_t>(std::clamp(value, least, 1e9));
  }
  return static_cast<std::int64_t>(least);
}

// Lower is worse.
std::array<double, 3> rank_of(const KernelReport& kernel, KernelOrder order) {
  const Observation& observation = kernel.observation;
  const Resources& resources = observation.resources;
  const auto most_first = [](std::int64_t amount) { return -static_cast<double>(amount); };
  const double occupancy = kernel.assessment.occupancy.theoretical.value_or(2);
  switch (order) {
    case KernelOrder::arch: return {static_cast<double>(compute_capability(observation.arch.value_or("")))};
    case KernelOrder::registers: return {most_first(resources.registers.value_or(-1))};
    case KernelOrder::shared:
      return {
          most_first(resources.static_shared_bytes.value_or(0) + observation.launch.dynamic_shared_bytes.value_or(0))};
    case KernelOrder::stack: return {most_first(resources.stack_bytes.value_or(-1))};
    case KernelOrder::spills: return {most_first(spill_bytes(resources)), most_first(spill_instructions(observation))};
    case KernelOrder::concern: {
      const Concern concern = gravest_concern(kernel);
      const auto gravity = static_cast<double>(concern);
      if (concern == Concern::near_cliff)
        return {gravity, occupancy, effort_of(*nearest_gain(kernel.assessment.occupancy))};
      const auto spills = rank_of(kernel, KernelOrder::spills);
      return {gravity, spills[0], spills[1]};
    }
    default: return {occupancy};
  }
}

}  // namespace

bool runs_on(std::string_view code_arch, std::string_view gpu_arch) {
  const int need = compute_capability(code_arch);
  const int have = compute_capability(gpu_arch);
  return code_arch.ends_with('a') ? need == have : need / 10 == have / 10 && need <= have;
}

std::int64_t spill_bytes(const Resources& resources) {
  return resources.spill_store_bytes.value_or(0) + resources.spill_load_bytes.value_or(0);
}

std::int64_t spill_instructions(const Observation& observation) { return count_in(observation, kSpillInstructions, 0); }

std::int64_t kernels_alike(const Observation& observation) { return count_in(observation, kKernelsAlike, 1); }

void add_cliff_at_other_block_sizes(const Observation& observation, const Architecture& arch, Occupancy& occupancy) {
  if (!occupancy.assumed_block_size || !occupancy.problems.empty() || occupancy.theoretical == 1) return;
  const auto is_register_gain = [](const Cliff& cliff) {
    return cliff.resource == Resource::registers && cliff.direction == Direction::gain;
  };
  const auto known = std::find_if(occupancy.cliffs.begin(), occupancy.cliffs.end(), is_register_gain);
  const int step = std::max(1, arch.register_allocation_unit / kWarpSize);
  const int registers = observation.resources.registers.value_or(0);
  const int fewer = (registers - 1) / step * step;
  if (fewer <= 0 || (known != occupancy.cliffs.end() && known->value >= fewer)) return;

  Observation shape{.resources = observation.resources, .launch = observation.launch};
  shape.launch.block = Dim3{kWarpSize, 1, 1};
  BlockNeeds leaner = *block_needs(shape, arch);
  leaner.registers = fewer;
  const int most_threads =
      std::min(arch.threads_per_block, shape.resources.max_threads.value_or(arch.threads_per_block));
  const std::vector<int> sizes = best_block_sizes(arch, leaner, most_threads);
  if (sizes.empty()) return;
  leaner.threads = sizes.back();
  const int blocks = residency(arch, leaner).blocks;
  if (blocks * leaner.warps() <= occupancy.warps_per_sm) return;
  const double share = static_cast<double>(blocks * leaner.warps()) / arch.warps_per_sm;
  std::erase_if(occupancy.cliffs, is_register_gain);
  occupancy.cliffs.insert(occupancy.cliffs.begin(),
                          {Resource::registers, Direction::gain, fewer, fewer - registers, blocks,
                           concat(plural(registers - fewer, "register"), " fewer gives ", percent_text(share), " at ",
                                  leaner.threads, " threads")});
}

const Cliff* nearest_gain(const Occupancy& occupancy) {
  const Cliff* nearest = nullptr;
  for (const Cliff& cliff : occupancy.cliffs) {
    if (cliff.direction == Direction::gain && (nearest == nullptr || effort_of(cliff) < effort_of(*nearest)))
      nearest = &cliff;
  }
  return nearest;
}

bool has_concern(const KernelReport& kernel, Concern concern) {
  const Occupancy& occupancy = kernel.assessment.occupancy;
  switch (concern) {
    case Concern::cannot_launch: return !occupancy.problems.empty();
    case Concern::spills:
      return spill_bytes(kernel.observation.resources) > 0 || spill_instructions(kernel.observation) > 0;
    case Concern::near_cliff: {
      const Cliff* gain = nearest_gain(occupancy);
      return gain != nullptr && effort_of(*gain) <= 1;
    }
    default: return true;
  }
}

Concern gravest_concern(const KernelReport& kernel) {
  constexpr auto concerns = all_of<Concern>();
  return *std::find_if(concerns.begin(), concerns.end(), [&](Concern concern) { return has_concern(kernel, concern); });
}

bool comes_before(const KernelReport& a, const KernelReport& b, KernelOrder order) {
  if (order == KernelOrder::name) return a.observation.demangled < b.observation.demangled;
  return rank_of(a, order) < rank_of(b, order);
}

void sort_kernels(std::vector<KernelReport>& kernels, KernelOrder order) {
  // A kernel's report is large, so each is moved only once the order is known.
  std::vector<std::size_t> source(kernels.size());
  std::iota(source.begin(), source.end(), 0);
  std::stable_sort(source.begin(), source.end(),
                   [&](std::size_t a, std::size_t b) { return comes_before(kernels[a], kernels[b], order); });
  for (std::size_t start = 0; start < source.size(); ++start) {
    std::size_t at = start;
    while (source[at] != start) {
      std::swap(kernels[at], kernels[source[at]]);
      at = std::exchange(source[at], at);
    }
    source[at] = at;
  }
}

}  // namespace warpbound

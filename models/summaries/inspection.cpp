#include "models/summaries/inspection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpbound {
namespace {

// A kernel can usually give up this much without harm: half an allocation unit of registers, or a row of padding.
constexpr double kFewRegisters = 4;
constexpr double kFewSharedBytes = 512;

constexpr auto kGravestFirst =
    enum_ranks({Concern::cannot_launch, Concern::spills, Concern::near_cliff, Concern::none});

// Scales a cliff's distance so that 1 is the most that still counts as a small change.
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

// Returns a sort key, in which lower is worse.
std::array<double, 3> rank_of(const KernelReport& kernel, KernelOrder order) {
  const Observation& observation = kernel.observation;
  const Resources& resources = observation.resources;
  const auto most_first = [](std::int64_t amount) { return -static_cast<double>(amount); };
  const double occupancy = kernel.assessment.occupancy.theoretical.value_or(2);
  switch (order) {
    case KernelOrder::arch: return {static_cast<double>(capability_of(observation))};
    case KernelOrder::registers: return {most_first(resources.registers.value_or(-1))};
    case KernelOrder::shared:
      return {
          most_first(resources.static_shared_bytes.value_or(0) + observation.launch.dynamic_shared_bytes.value_or(0))};
    case KernelOrder::stack: return {most_first(resources.stack_bytes.value_or(-1))};
    case KernelOrder::spills: return {most_first(spill_bytes(resources)), most_first(spill_instructions(observation))};
    case KernelOrder::concern: {
      const Concern concern = gravest_concern(kernel);
      const auto gravity = static_cast<double>(kGravestFirst[concern]);
      if (concern == Concern::near_cliff)
        return {gravity, occupancy, effort_of(*nearest_gain(kernel.assessment.occupancy))};
      const auto spills = rank_of(kernel, KernelOrder::spills);
      return {gravity, spills[0], spills[1]};
    }
    default: return {occupancy};
  }
}

}  // namespace

std::int64_t spill_bytes(const Resources& resources) {
  return resources.spill_store_bytes.value_or(0) + resources.spill_load_bytes.value_or(0) +
         resources.callee_spill_bytes.value_or(0);
}

std::int64_t spill_instructions(const Observation& observation) { return count_in(observation, kSpillInstructions, 0); }

std::int64_t kernels_alike(const Observation& observation) { return count_in(observation, kKernelsAlike, 1); }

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
  Concern gravest = Concern::none;
  for (const Concern concern : all_of<Concern>()) {
    if (kGravestFirst[concern] < kGravestFirst[gravest] && has_concern(kernel, concern)) gravest = concern;
  }
  return gravest;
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

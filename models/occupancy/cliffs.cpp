#include "models/occupancy/cliffs.hpp"

#include <algorithm>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

constexpr int kMostCompiledRegisters = 255;
constexpr int kMostBarriers = 16;

std::int64_t amount_of(const BlockNeeds& needs, Resource resource) {
  if (resource == Resource::registers) return needs.registers;
  return resource == Resource::barriers ? needs.barriers : needs.shared_bytes();
}

BlockNeeds with_amount(BlockNeeds needs, Resource resource, std::int64_t amount) {
  if (resource == Resource::registers) {
    needs.registers = static_cast<int>(amount);
  } else if (resource == Resource::barriers) {
    needs.barriers = static_cast<int>(amount);
  } else {
    needs.static_shared_bytes = 0;
    needs.dynamic_shared_bytes = amount;
  }
  return needs;
}

void add_cliff(std::vector<Cliff>& cliffs, const Architecture& arch, const BlockNeeds& needs, Resource resource,
               std::int64_t value) {
  const int from = residency(arch, needs).blocks;
  const int to = residency(arch, with_amount(needs, resource, value)).blocks;
  if (to == from) return;
  cliffs.push_back(
      {resource, to > from ? Direction::gain : Direction::loss, value, value - amount_of(needs, resource), to});
}

Curve curve_over(const Architecture& arch, const BlockNeeds& needs, Resource resource, std::string axis, int step) {
  Curve curve{name_of(resource), std::move(axis), "occupancy"};
  const std::int64_t last = most_possible(arch, resource);
  for (std::int64_t next = resource == Resource::registers ? step : 0; next < last + step; next += step) {
    const std::int64_t amount = std::min(next, last);
    const int warps = residency(arch, with_amount(needs, resource, amount)).blocks * needs.warps();
    curve.points.push_back({static_cast<double>(amount), static_cast<double>(warps) / arch.warps_per_sm});
  }
  return curve;
}

}  // namespace

std::int64_t most_possible(const Architecture& arch, Resource resource) {
  if (resource == Resource::registers) return std::min(arch.registers_per_thread, kMostCompiledRegisters);
  return resource == Resource::barriers ? kMostBarriers : arch.shared_bytes_per_block;
}

std::optional<std::int64_t> most_allowing(const Architecture& arch, const BlockNeeds& needs, Resource resource,
                                          int blocks) {
  const auto allows = [&](std::int64_t amount) {
    return limit_by(arch, with_amount(needs, resource, amount), resource).value_or(blocks) >= blocks;
  };
  std::int64_t low = resource == Resource::shared_memory ? 0 : 1;
  if (!allows(low)) return std::nullopt;
  for (std::int64_t high = most_possible(arch, resource); low < high;) {
    const std::int64_t middle = (low + high + 1) / 2;
    if (allows(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

std::vector<Cliff> find_cliffs(const Architecture& arch, const BlockNeeds& needs) {
  const int blocks = residency(arch, needs).blocks;
  std::vector<Cliff> cliffs;
  for (const Resource resource : {Resource::registers, Resource::shared_memory, Resource::barriers}) {
    const auto most = most_allowing(arch, needs, resource, blocks + 1);
    if (most && *most < amount_of(needs, resource)) add_cliff(cliffs, arch, needs, resource, *most);
  }
  if (blocks == 0) return cliffs;
  for (const Resource resource : {Resource::registers, Resource::shared_memory}) {
    const std::int64_t over = most_allowing(arch, needs, resource, blocks).value_or(0) + 1;
    const bool reachable = resource == Resource::shared_memory || over <= most_possible(arch, resource);
    if (reachable && over > amount_of(needs, resource)) add_cliff(cliffs, arch, needs, resource, over);
  }
  return cliffs;
}

std::vector<int> best_block_sizes(const Architecture& arch, const BlockNeeds& needs, int most_threads) {
  std::vector<int> best;
  int most_warps = 1;
  BlockNeeds trial = needs;
  for (trial.threads = kWarpSize; trial.threads <= most_threads; trial.threads += kWarpSize) {
    const int warps = residency(arch, trial).blocks * trial.warps();
    if (warps > most_warps) best.clear();
    most_warps = std::max(most_warps, warps);
    if (warps == most_warps) best.push_back(trial.threads);
  }
  return best;
}

std::optional<CliffAtOtherSize> find_cliff_at_other_size(const Configuration& configuration, const Architecture& arch,
                                                         const Occupancy& occupancy) {
  if (!occupancy.assumed_block_size || !occupancy.problems.empty() || occupancy.theoretical == 1) return std::nullopt;
  const auto known = std::find_if(occupancy.cliffs.begin(), occupancy.cliffs.end(), is_register_gain);
  const int step = std::max(1, arch.register_allocation_unit / kWarpSize);
  const int registers = configuration.resources.registers.value_or(0);
  const int fewer = (registers - 1) / step * step;
  if (fewer <= 0 || (known != occupancy.cliffs.end() && known->value >= fewer)) return std::nullopt;

  BlockNeeds leaner = block_needs(configuration, arch, kWarpSize);
  leaner.registers = fewer;
  const std::vector<int> sizes = best_block_sizes(arch, leaner, most_threads(configuration, arch));
  if (sizes.empty()) return std::nullopt;
  leaner.threads = sizes.back();
  const int blocks = residency(arch, leaner).blocks;
  if (blocks * leaner.warps() <= occupancy.warps_per_sm) return std::nullopt;
  return CliffAtOtherSize{{Resource::registers, Direction::gain, fewer, fewer - registers, blocks},
                          leaner.threads,
                          static_cast<double>(blocks * leaner.warps()) / arch.warps_per_sm};
}

std::vector<Curve> occupancy_curves(const Architecture& arch, const BlockNeeds& needs) {
  Curve by_size{"block_size", "threads_per_block", "occupancy"};
  BlockNeeds trial = needs;
  for (trial.threads = kWarpSize; trial.threads <= arch.threads_per_block; trial.threads += kWarpSize) {
    const int warps = residency(arch, trial).blocks * trial.warps();
    by_size.points.push_back({static_cast<double>(trial.threads), static_cast<double>(warps) / arch.warps_per_sm});
  }
  return {by_size, curve_over(arch, needs, Resource::registers, "registers_per_thread", 8),
          curve_over(arch, needs, Resource::shared_memory, "shared_bytes_per_block", kKiB)};
}

}  // namespace warpbound

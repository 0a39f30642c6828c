#include "models/occupancy_advice.hpp"

#include <algorithm>

#include "models/arithmetic.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

constexpr int kMostCompiledRegisters = 255;
constexpr int kMostBarriers = 16;
constexpr int kPortableClusterBlocks = 8;

std::int64_t amount_of(const BlockNeeds& needs, Resource resource) {
  if (resource == Resource::registers) return needs.registers;
  return resource == Resource::barriers ? needs.barriers : needs.shared_bytes();
}

std::int64_t most_possible(const Architecture& arch, Resource resource) {
  if (resource == Resource::registers) return std::min(arch.registers_per_thread, kMostCompiledRegisters);
  return resource == Resource::barriers ? kMostBarriers : arch.shared_bytes_per_block;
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

std::string amount_text(Resource resource, std::int64_t amount, std::string_view comparison) {
  if (resource == Resource::shared_memory) return concat(plural(amount, "byte"), " ", comparison, " of shared memory");
  return concat(plural(amount, resource == Resource::registers ? "register" : "barrier"), " ", comparison);
}

std::string outcome_text(int from, int to) {
  if (to == 0) return "cannot launch";
  if (to == from + 1) {
    const std::string place = ordinal_text(to);
    return concat(place.starts_with("e") || to == 11 || to == 18 ? "gives an " : "gives a ", place, " block");
  }
  return concat(to > from ? "gives " : "leaves ", plural(to, "block"));
}

void add_cliff(std::vector<Cliff>& cliffs, const Architecture& arch, const BlockNeeds& needs, Resource resource,
               std::int64_t value) {
  const int from = residency(arch, needs).blocks;
  const int to = residency(arch, with_amount(needs, resource, value)).blocks;
  if (to == from) return;
  const std::int64_t change = value - amount_of(needs, resource);
  cliffs.push_back(
      {resource, to > from ? Direction::gain : Direction::loss, value, change, to,
       concat(amount_text(resource, std::abs(change), change < 0 ? "fewer" : "more"), " ", outcome_text(from, to))});
}

std::string register_problem(const Architecture& arch, const BlockNeeds& needs) {
  if (needs.registers > arch.registers_per_thread) {
    return concat(needs.registers, " registers per thread are too many: ", arch.name, " allows ",
                  most_possible(arch, Resource::registers));
  }
  BlockNeeds smaller = needs;
  smaller.threads = std::min(needs.warps() * kWarpSize, arch.threads_per_block);
  while (smaller.threads > kWarpSize && residency(arch, smaller).limits[Resource::registers] == 0) {
    smaller.threads -= kWarpSize;
  }
  std::string text = concat(plural(needs.threads, "thread"), " of ", needs.registers, " registers do not fit in the ",
                            count_text(arch.registers_per_block), " of a block, once registers are rounded up to ",
                            arch.register_allocation_unit / kWarpSize, " and warps to ", arch.launch_check_partitions,
                            ". The largest block is ", count_text(smaller.threads), " threads");
  const auto registers = most_allowing(arch, needs, Resource::registers, 1);
  if (registers && needs.threads <= arch.threads_per_block) {
    text += concat("; or use at most ", *registers, " registers: write __launch_bounds__(", needs.threads, ")");
  }
  return text;
}

std::string shared_problem(const Architecture& arch, const BlockNeeds& needs) {
  std::vector<std::string> roomier;
  for (const Architecture& other : architectures()) {
    if (other.shared_bytes_per_block >= needs.shared_bytes()) roomier.push_back(other.name);
  }
  return concat(plural(needs.shared_bytes(), "byte"), " of shared memory (", count_text(needs.static_shared_bytes),
                " static, ", count_text(needs.dynamic_shared_bytes), " dynamic) are ",
                count_text(needs.shared_bytes() - arch.shared_bytes_per_block), " more than the ",
                count_text(arch.shared_bytes_per_block), " that a block may have on ", arch.name, ". It fits on ",
                roomier.empty() ? "no architecture" : join(roomier, ", "));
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

std::optional<std::int64_t> most_allowing(const Architecture& arch, const BlockNeeds& needs, Resource resource,
                                          int blocks) {
  const auto allows = [&](std::int64_t amount) {
    return residency(arch, with_amount(needs, resource, amount)).limits[resource].value_or(blocks) >= blocks;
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

std::vector<Cliff> nearest_cliffs(const Architecture& arch, const BlockNeeds& needs) {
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

std::vector<std::string> launch_problems(const Architecture& arch, const BlockNeeds& needs) {
  const BlockLimits limits = residency(arch, needs).limits;
  std::vector<std::string> problems;
  if (limits[Resource::warps] == 0) {
    problems.push_back(concat("a block of ", plural(needs.threads, "thread"), " is too large: ", arch.name, " allows ",
                              count_text(std::min(arch.threads_per_block, arch.warps_per_sm * kWarpSize))));
  }
  if (limits[Resource::registers] == 0) problems.push_back(register_problem(arch, needs));
  if (limits[Resource::shared_memory] == 0) problems.push_back(shared_problem(arch, needs));
  if (limits[Resource::barriers] == 0) {
    problems.push_back(concat(needs.barriers, " barriers are more than the SM's ", arch.barriers_per_sm));
  }
  if (limits[Resource::clusters] == 0) {
    problems.push_back(arch.blocks_per_cluster == 0
                           ? concat(arch.name, " has no clusters: they need sm_90 or later")
                           : concat("a cluster of ", needs.cluster_blocks, " blocks is too large: ", arch.name,
                                    " allows ", arch.blocks_per_cluster));
  }
  return problems;
}

std::vector<std::string> launch_notes(const Architecture& arch, const BlockNeeds& needs) {
  std::vector<std::string> notes;
  if (residency(arch, needs).blocks == 0) return notes;
  if (needs.shared_bytes() > kDefaultSharedLimitBytes) {
    const bool too_much_is_static = needs.static_shared_bytes > kDefaultSharedLimitBytes;
    notes.push_back(concat("More than 48 KiB of shared memory ", too_much_is_static ? "must be dynamic and " : "",
                           "needs the opt-in: cudaFuncSetAttribute(kernel, "
                           "cudaFuncAttributeMaxDynamicSharedMemorySize, ",
                           too_much_is_static ? needs.shared_bytes() : needs.dynamic_shared_bytes, ")."));
  }
  if (needs.carveout_percent.value_or(100) < 100) {
    notes.emplace_back(arch.carveouts_kib.empty()
                           ? "The carveout has no effect: this architecture's shared memory has a fixed size."
                           : "A carveout is a hint: the driver may choose a larger one and so hold more blocks.");
  }
  if (needs.cluster_blocks > kPortableClusterBlocks) {
    notes.emplace_back(
        "A cluster of more than 8 blocks needs cudaFuncSetAttribute(kernel, "
        "cudaFuncAttributeNonPortableClusterSizeAllowed, 1).");
  }
  return notes;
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

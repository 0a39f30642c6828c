#include "models/advice/triton_shapes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "models/advice/authors.hpp"

namespace warpbound {
namespace {

Tiling tiling_of(const Workload& workload) { return workload.observation.tiling.value_or(Tiling{}); }

// Where only the counters are known, a reduction shows by its shared memory.
bool reduces(const Workload& workload) {
  const Tiling tiling = tiling_of(workload);
  return tiling.grid_axes > 0 ? tiling.reduces : workload.needs.shared_bytes() > 0;
}

// The grid cannot shrink along an axis on which it has one program.
bool covers_last_axis(const Workload& workload) {
  const int axes = tiling_of(workload).grid_axes;
  return axes > 1 && axes <= 3 && workload.observation.launch.grid.value_or(Dim3{})[axes - 1] == 1;
}

// A program that reduces, and has no loop, has its whole row in the tile already.
bool spans_a_row(const Workload& workload) {
  return covers_last_axis(workload) ||
         (reduces(workload) &&
          workload.counters().or_zero(Counter::global_load_requests) < kLoadsOfALoop * workload.warps());
}

Suggestion with_longer_tile(const Workload& workload, int factor, bool by_rows) {
  std::vector<int> tile = tiling_of(workload).tile;
  if (factor <= 1) return {};
  if (tile.empty() || spans_a_row(workload)) return {.work_factor = factor};
  int& side = by_rows ? tile.front() : tile.back();
  if (side > kLargestTile / factor) return {.work_factor = factor};
  side *= factor;
  return {.tile = tile};
}

}  // namespace

double elements_per_thread(const Workload& workload) {
  const std::vector<int> tile = tiling_of(workload).tile;
  return std::accumulate(tile.begin(), tile.end(), tile.empty() ? 0.0 : 1.0, std::multiplies()) /
         workload.needs.threads;
}

bool loads_one_at_a_time(const Workload& workload, double bytes_per_load) {
  const Tiling tiling = tiling_of(workload);
  // A product's operands are always wide enough. So are a thread's elements of another tile, if it has several.
  return bytes_per_load <= tiling.element_bytes && (tiling.products > 0 || elements_per_thread(workload) >= 2);
}

Suggestion with_wider_loads(const Workload& workload, double wider) {
  if (author_of(workload.observation) != Author::triton) return {.load_bytes = static_cast<int>(kWidestLoadBytes)};
  if (loads_one_at_a_time(workload, kWidestLoadBytes / wider)) return {};
  const auto factor = static_cast<int>(std::exp2(std::round(std::log2(std::max(1.0, wider)))));
  const int warps = workload.needs.warps();
  const int fewer = std::clamp(spans_a_row(workload) ? warps : warps / kUsualWarps, 1, factor);
  Suggestion change = with_longer_tile(workload, factor / fewer, false);
  change.num_warps = if_other(warps / fewer, warps);
  return change;
}

Suggestion with_more_for_each_block(const Workload& workload, int factor) {
  // A longer tile would shorten a reduction's loop, but leave it as many programs.
  if (reduces(workload) && factor > 1) return {.work_factor = factor};
  // Rows that fill a line gain nothing from more, and may be whole ones.
  const Tiling tiling = tiling_of(workload);
  return with_longer_tile(workload, factor,
                          !tiling.tile.empty() && tiling.tile.back() * tiling.element_bytes >= kLineBytes);
}

Suggestion with_whole_sectors(const Workload& workload) {
  const Tiling tiling = tiling_of(workload);
  if (tiling.products > 0 || tiling.tile.size() != 2 || covers_last_axis(workload) ||
      std::ranges::min(tiling.tile) * tiling.element_bytes >= kSectorBytes)
    return {};
  // A wider reduction has fewer programs, so it takes no more than a sector.
  if (reduces(workload)) {
    constexpr int most_elements = 8192;
    std::vector<int> tile = tiling.tile;
    const int narrow = tile[0] < tile[1] ? 0 : 1;
    tile[narrow] = kSectorBytes / std::max(1, tiling.element_bytes);
    tile[1 - narrow] = std::min(tile[1 - narrow], most_elements / tile[narrow]);
    return {.tile = tile};
  }
  const int side = kLineBytes / std::max(1, tiling.element_bytes);
  return {.tile = {{side, side}}, .num_warps = if_other(kUsualWarps, workload.needs.warps())};
}

Suggestion with_room_for_tile(const Workload& workload) {
  // Each element takes a register, and its results and addresses about as many again.
  constexpr double most_elements = 64;
  constexpr int most_warps = 32;
  const int factor = static_cast<int>(std::bit_ceil(static_cast<unsigned>(
      std::clamp(std::ceil(elements_per_thread(workload) / most_elements), 2.0, 2.0 * most_warps))));
  const int warps = factor * workload.needs.warps();
  // More threads have more registers between them only while they do not share out the whole file.
  const bool gains_room =
      2 * workload.needs.registers * workload.needs.threads <= workload.profile.limits().registers_per_sm;
  return gains_room && warps <= most_warps ? Suggestion{.num_warps = warps} : Suggestion{};
}

}  // namespace warpbound

#include "analyzer/simulator/tracking/horizon.hpp"

namespace warpbound::sim {
namespace {

// A grid is not split into more pieces than this for one value; blocks drawn from all over it then stand for the rest.
constexpr double kMostPieces = 8;

// An address that runs evenly for so many iterations may stop a cut where it wraps round.
constexpr std::int64_t kLongAddressStretch = 100'000;

double size_of_stride(std::int64_t stride) { return std::abs(static_cast<double>(stride)); }

}  // namespace

Axes BlockBox::axes() const {
  Axes wide = 0;
  for (int axis = 0; axis < kGridAxes; ++axis) wide |= before[axis] + after[axis] > 0 ? axis_bit(axis) : 0;
  return wide;
}

// The axes with the small strides get their room first, which keeps the rows of a flattened index whole.
Axes Horizon::confine_grid(const Strides& strides, double room, int direction) {
  const auto extent_of = [&](int axis) -> std::int64_t& {
    return ((strides[axis] > 0) == (direction > 0) ? reach.after : reach.before)[axis];
  };
  double needed = 0;
  for (int axis = 0; axis < kGridAxes; ++axis)
    needed += static_cast<double>(extent_of(axis)) * size_of_stride(strides[axis]);
  if (needed <= room) return 0;
  if (!may_split_grid || is_for_address) return Evolution{strides}.striding() & kGrid;
  std::array<int, kGridAxes> order{0, 1, 2};
  std::ranges::sort(order, {}, [&](int axis) { return std::pair(size_of_stride(strides[axis]), axis); });
  for (const int axis : order) {
    if (strides[axis] == 0) continue;
    std::int64_t& extent = extent_of(axis);
    const double size = size_of_stride(strides[axis]);
    if (static_cast<double>(extent) * size > room) extent = static_cast<std::int64_t>(room / size);
    room -= static_cast<double>(extent) * size;
  }
  return 0;
}

Axes Horizon::confine(Warp& warp, const Strides& strides, double down, double up) {
  Axes irregular = confine_grid(strides, down, -1) | confine_grid(strides, up, 1);
  for (int index = 0; index < std::ssize(warp.watches); ++index) {
    const std::int64_t stride = strides[kGridAxes + index];
    if (stride == 0) continue;
    LoopWatch& watch = warp.watches[index];
    const double stretch = std::floor((stride > 0 ? up : down) / size_of_stride(stride));
    if (stretch < static_cast<double>(is_for_address ? kLongAddressStretch : shortest_stretch)) {
      irregular |= axis_bit(kGridAxes + index);
    } else {
      watch.steady_until = std::min(watch.steady_until, static_cast<double>(watch.iterations) + stretch);
    }
  }
  return irregular;
}

Axes Horizon::confine_to_piece(Warp& warp, Strides strides, double down, double up, double size) {
  Axes irregular = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    if (strides[axis] == 0) continue;
    const double piece = size / size_of_stride(strides[axis]);
    const bool wraps_often = axis < kGridAxes
                                 ? static_cast<double>(reach.before[axis] + reach.after[axis]) > kMostPieces * piece
                                 : piece <= static_cast<double>(shortest_piece);
    if (!wraps_often) continue;
    irregular |= axis_bit(axis);
    strides[axis] = 0;
  }
  return irregular | confine(warp, strides, down, up);
}

}  // namespace warpbound::sim

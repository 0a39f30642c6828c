#include "analyzer/simulator/sampling/footprint.hpp"

namespace warpbound::sim {
namespace {

// A footprint that exceeds its extent by less than this factor is within the error of the sampling.
constexpr double kClearExcess = 1.25;

}  // namespace

Footprint::Footprint(const Sample& sample, AccessStream stream, const Dim3& grid)
    : grid_(grid), sharing_(sample.streams.at(stream)) {
  const auto blocks = static_cast<double>(volume(grid));
  double granules = 0, lone = 0;
  for (const Site& site : sample.tally.sites) {
    if (site.space != Space::global || stream_of(site) != stream) continue;
    useful_bytes_ += site.counts[Count::useful_bytes];
    first_bytes_ += stream.is_written ? site.counts[Count::first_sectors] * kSectorBytes
                                      : site.counts[Count::first_granules] * kGranuleBytes;
    granules += site.counts[Count::granules];
    lone += site.counts[Count::lone_granules];
  }
  const auto buffer_bytes = static_cast<double>(round_up(sample.buffer_bytes[stream.buffer], kGranuleBytes));
  extent_bytes_ = std::min(sharing_.extent_bytes(), buffer_bytes);
  window_bytes_ = std::min(sharing_.window_bytes(), extent_bytes_);
  block_bytes_ = std::min({first_bytes_ / blocks, sharing_.widest_bytes, extent_bytes_});
  for (int axis = 0; axis < 3; ++axis) {
    if (sharing_.hidden_fresh[axis] == 0 || block_bytes_ == 0) continue;
    // Assume just enough new bytes in each block to cover the extent.
    sharing_.fresh[axis] = 0;
    const double missing = std::max(0.0, extent_bytes_ / growing_bytes(blocks) - 1);
    sharing_.fresh[axis] = std::min(sharing_.hidden_fresh[axis], missing / static_cast<double>(grid[axis] - 1));
  }
  comes_back_ = growing_bytes(blocks) > kClearExcess * extent_bytes_;
  is_random_ = comes_back_ && 2 * lone > granules && 2 * sharing_.widest_bytes > extent_bytes_;
}

double Footprint::growing_bytes(double blocks) const {
  double bytes = block_bytes_;
  for (int axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<double>(grid_[axis]);
    bytes *= 1 + (std::clamp(blocks, 1.0, size) - 1) * sharing_.fresh[axis];
    blocks /= size;
  }
  return bytes;
}

double Footprint::bytes(double blocks) const {
  const double growing = growing_bytes(blocks);
  if (is_random_) return extent_bytes_ * -std::expm1(-growing / extent_bytes_);
  if (!comes_back_)
    return growing * extent_bytes_ / std::max(extent_bytes_, growing_bytes(static_cast<double>(volume(grid_))));
  // Reuse that no neighbour shows, as in a stencil over a flat index: the blocks' window slides over the buffer.
  return std::min(growing,
                  std::lerp(window_bytes_, extent_bytes_, std::min(1.0, blocks / static_cast<double>(volume(grid_)))));
}

double Footprint::own_pages() const {
  double share = 1;
  for (const int axis : {0, 1}) {
    if (sharing_.fresh[axis] > 0) share = std::min(share, sharing_.fresh_pages[axis] / sharing_.fresh[axis]);
  }
  return share;
}

}  // namespace warpbound::sim

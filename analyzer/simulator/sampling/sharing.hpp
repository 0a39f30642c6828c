#pragma once

#include <array>
#include <map>
#include <vector>

#include "analyzer/simulator/counting/line_uses.hpp"
#include "analyzer/simulator/counting/tally.hpp"
#include "analyzer/simulator/machine/global_memory.hpp"
#include "models/base/arithmetic.hpp"

// How the blocks of a grid share global memory, found from a few of them.
namespace warpbound::sim {

// One buffer's reads, or its writes.
struct AccessStream {
  std::size_t buffer = 0;
  bool is_written = false;
  bool operator==(const AccessStream&) const = default;
  bool operator<(const AccessStream& other) const {
    return std::pair(buffer, is_written) < std::pair(other.buffer, other.is_written);
  }
};

inline AccessStream stream_of(const Site& site) { return {site.buffer, site.direction == Direction::store}; }

struct StreamSharing {
  // Along each axis of the grid: the share of a block's bytes, and of its DRAM pages, that the blocks just before it
  // have not touched.
  std::array<double, 3> fresh{1, 1, 1};
  std::array<double, 3> fresh_pages{1, 1, 1};
  // Set where neighbours touch nothing new, yet a distant block does: the most that `fresh` can be.
  std::array<double, 3> hidden_fresh{};
  Bits lowest = ~Bits{0};  // lines, of all blocks that ran
  Bits highest = 0;
  double widest_bytes = 0;                      // from one block's lowest line to its highest
  std::vector<std::pair<double, Bits>> starts;  // each block's place in the grid, from 0 to 1, and its lowest line

  [[nodiscard]] double extent_bytes() const;
  // How wide a window must be that slides once over the extent as the grid runs, to hold every block's lines.
  [[nodiscard]] double window_bytes() const;
};

class SharingFinder {
 public:
  explicit SharingFinder(const GlobalMemory& memory) : memory_(memory) {}

  void add_block(double place, const LineUses& lines);

  // A row of neighbours along one axis: its first block, each next one, and at last one that is far away.
  void start_row(int axis, const LineUses& lines);
  void extend_row(const LineUses& lines);
  void end_row(const LineUses* distant);

  [[nodiscard]] const std::map<AccessStream, StreamSharing>& streams() const { return streams_; }

 private:
  struct Overlap {
    double bytes = 0, fresh_bytes = 0, pages = 0, fresh_pages = 0;
  };
  // Of the row so far with a further block, which then joins it.
  std::map<AccessStream, Overlap> join(const LineUses& lines);

  const GlobalMemory& memory_;
  std::map<AccessStream, StreamSharing> streams_;
  int axis_ = 0;
  int length_ = 0;
  Bits thinning_ = 1;
  LineUses row_;
  LineUses row_pages_;
  std::map<AccessStream, Overlap> overlaps_;
};

}  // namespace warpbound::sim

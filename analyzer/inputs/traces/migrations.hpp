#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/program/timeline.hpp"

namespace warpbound {

// Holds the migrations and page faults of managed memory. No API call causes them, so they are matched with kernels by
// time and not by correlation id.
class Migrations {
 public:
  void add(int gpu, std::int64_t start_ns, std::int64_t end_ns, const Transfers& moved);
  void add_page_faults(int gpu, std::int64_t start_ns, std::int64_t end_ns);

  // Call this once, after the last addition and before the functions below.
  void sort();

  // Adds the migrations that start by `until_ns` to the timeline, each once.
  void pass_to(Timeline& timeline, int gpu, std::int64_t until_ns);
  void pass_rest_to(Timeline& timeline);

  // Returns how much of an interval faults and migrations cover. Prefetches are left out: no kernel waits for them.
  [[nodiscard]] std::int64_t covered_ns(int gpu, std::int64_t start_ns, std::int64_t end_ns) const;

 private:
  struct Move {
    std::int64_t start_ns;
    std::int64_t end_ns;
    Transfers moved;
  };

  struct Wait {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::int64_t earlier_ns = 0;  // The total length of all earlier waits.
  };

  struct OfGpu {
    std::vector<Move> moves;  // After sort(), the latest comes first.
    std::vector<Wait> waits;  // After sort(), they are in order and disjoint.
  };

  std::map<int, OfGpu> gpus_;
};

}  // namespace warpbound

#pragma once

#include <cstdint>
#include <map>
#include <queue>
#include <vector>

#include "models/data/program_summary.hpp"

namespace warpbound {

// When each GPU was busy, idle or copying, from intervals that arrive roughly in order, in bounded memory.
class Timeline {
 public:
  void add_kernel(int gpu, std::int64_t start_ns, std::int64_t end_ns);
  void add_copy(int gpu, std::int64_t start_ns, std::int64_t end_ns, CopyDirection direction, bool pageable,
                double bytes);
  // Time that the profiler itself took, during which an idle GPU is not the program's doing.
  void add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns);

  // Sets the span, the idle time and the transfers.
  void summarize(ProgramSummary& summary) const;

 private:
  static constexpr int kCopyKinds = 2 * count_of<CopyDirection>();
  static constexpr int kKernel = kCopyKinds;
  static constexpr int kPause = kCopyKinds + 1;

  struct Edge {
    std::int64_t time_ns;
    int kind;
    int change;
    bool operator>(const Edge& other) const { return time_ns > other.time_ns; }
  };

  struct Lane {
    std::priority_queue<Edge, std::vector<Edge>, std::greater<>> edges;
    std::array<int, kPause + 1> running{};
    std::optional<std::int64_t> now_ns;
    std::int64_t busy_ns = 0;
    std::int64_t idle_ns = 0;
    std::int64_t gap_ns = 0;  // idle so far, which counts only if more work follows
    std::array<std::int64_t, kCopyKinds> overlapped_ns{};

    void pass_first_edge();
  };

  void add(int gpu, int kind, std::int64_t start_ns, std::int64_t end_ns);

  std::map<int, Lane> lanes_;
  std::array<Transfers, kCopyKinds> transfers_{};
};

}  // namespace warpbound

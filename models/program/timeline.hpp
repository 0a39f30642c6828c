#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <queue>
#include <vector>

#include "models/data/program_summary.hpp"

namespace warpbound {

// Works out when each GPU was busy, idle or copying. Intervals may arrive slightly out of order, and memory is bounded.
class Timeline {
 public:
  // `graph_launch` is what the nodes of one launch of a graph share, such as its correlation id. An eager launch has
  // none.
  void add_kernel(int gpu, std::int64_t start_ns, std::int64_t end_ns, std::optional<std::uint32_t> graph_launch);
  // Takes the direction, the kind and the bytes of `copy`.
  void add_copy(int gpu, std::int64_t start_ns, std::int64_t end_ns, const Transfers& copy);
  // Adds copies that were not traced, and are taken to have been like one that was.
  void repeat_copy(const Transfers& copy, double time_us, std::int64_t count);
  // Adds time that the profiler itself took, during which an idle GPU is not the program's fault.
  void add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns);

  // Sets the span, the idle time, the gaps and the transfers.
  void summarize(ProgramSummary& summary) const;

 private:
  static constexpr int kCopyKinds = (count_of<CopyKind>() + 1) * count_of<CopyDirection>();
  static constexpr int kKernel = kCopyKinds;
  static constexpr int kPause = kCopyKinds + 1;

  struct Edge {
    std::int64_t time_ns;
    int kind;
    int change;
    std::optional<std::uint32_t> graph_launch;
    bool tiny;
    bool operator>(const Edge& other) const { return time_ns > other.time_ns; }
  };

  // Sorts one GPU's gaps by the work that ends them.
  class GapSorter {
   public:
    void start_kernel(std::int64_t gap_ns, const Edge& edge);
    void start_copy(std::int64_t gap_ns, bool on_device);
    void add_to(GapsByKind& gaps);

   private:
    void add(GapKind kind, std::int64_t gap_ns);
    GapKind kind_before(const Edge& edge);

    GapsByKind gaps_;
    Gaps before_copies_;  // the gaps before copies within the device, since the last kernel
    std::vector<std::uint32_t> recent_graph_launches_;
    std::int64_t launches_before_graphs_ = 0;
    std::int64_t graph_nodes_ = 0;
    bool last_was_tiny_ = false;
  };

  struct Lane {
    std::priority_queue<Edge, std::vector<Edge>, std::greater<>> edges;
    std::array<int, kPause + 1> running{};
    std::optional<std::int64_t> now_ns;
    std::int64_t busy_ns = 0;
    std::int64_t idle_ns = 0;
    std::int64_t gap_ns = 0;  // idle so far, which counts only if more work follows
    std::array<std::int64_t, kCopyKinds> overlapped_ns{};
    GapSorter gaps;

    void pass_first_edge();
  };

  void add(int gpu, int kind, std::int64_t start_ns, std::int64_t end_ns,
           std::optional<std::uint32_t> graph_launch = {});

  std::map<int, Lane> lanes_;
  std::array<Transfers, kCopyKinds> transfers_{};
  std::array<double, kCopyKinds> untraced_us_{};
};

}  // namespace warpbound

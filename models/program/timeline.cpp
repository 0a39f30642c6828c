#include "models/program/timeline.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

// Records of different streams arrive out of order by a buffer or two; this holds several buffers' worth.
constexpr std::size_t kReorderedEdges = 1 << 16;

// Up to this length, the microsecond or two between a graph's nodes is a large part of a node's cost.
constexpr std::int64_t kTinyNodeNs = 10'000;
// Graphs in different streams interleave their nodes; more than this hardly run at once.
constexpr std::size_t kConcurrentGraphs = 16;

// Pageable copies follow the other kinds of their direction.
constexpr int copy_kind(const Transfers& copy) {
  constexpr int kinds = count_of<CopyKind>();
  return (kinds + 1) * static_cast<int>(copy.direction) + (copy.pageable ? kinds : static_cast<int>(copy.kind));
}

void move_gaps(Gaps& from, Gaps& to) {
  to.count += std::exchange(from.count, 0);
  to.time_us += std::exchange(from.time_us, 0);
}

}  // namespace

void Timeline::GapSorter::add(GapKind kind, std::int64_t gap_ns) {
  if (gap_ns <= 0) return;
  Gaps& gaps = gaps_[microseconds(gap_ns) > kLongestLaunchGapUs ? GapKind::long_wait : kind];
  ++gaps.count;
  gaps.time_us += microseconds(gap_ns);
}

GapKind Timeline::GapSorter::kind_before(const Edge& edge) {
  if (!edge.graph_launch) return graph_nodes_ > 0 ? GapKind::eager_launch : GapKind::warm_up;
  auto& recent = recent_graph_launches_;
  if (std::find(recent.rbegin(), recent.rend(), *edge.graph_launch) != recent.rend())
    return edge.tiny || last_was_tiny_ ? GapKind::tiny_graph_node : GapKind::graph_node;
  if (recent.size() == kConcurrentGraphs) recent.erase(recent.begin());
  recent.push_back(*edge.graph_launch);
  return GapKind::graph_launch;
}

void Timeline::GapSorter::start_kernel(std::int64_t gap_ns, const Edge& edge) {
  const GapKind kind = kind_before(edge);
  add(kind, gap_ns);
  move_gaps(before_copies_, gaps_[kind]);
  graph_nodes_ += edge.graph_launch ? 1 : 0;
  launches_before_graphs_ += graph_nodes_ == 0 ? 1 : 0;
  last_was_tiny_ = edge.tiny;
}

// A copy or fill on the device is launched, or is a node, like the kernel that follows it.
void Timeline::GapSorter::start_copy(std::int64_t gap_ns, bool on_device) {
  if (!on_device || gap_ns <= 0 || microseconds(gap_ns) > kLongestLaunchGapUs) {
    add(GapKind::copy, gap_ns);
    return;
  }
  ++before_copies_.count;
  before_copies_.time_us += microseconds(gap_ns);
}

void Timeline::GapSorter::add_to(GapsByKind& gaps) {
  move_gaps(before_copies_, gaps_[GapKind::copy]);
  // A program runs a few steps eagerly before it captures one. Where those are most of it, they were no warm-up.
  if (graph_nodes_ < launches_before_graphs_) move_gaps(gaps_[GapKind::warm_up], gaps_[GapKind::eager_launch]);
  for (const GapKind kind : all_of<GapKind>()) move_gaps(gaps_[kind], gaps[kind]);
}

void Timeline::Lane::pass_first_edge() {
  const Edge edge = edges.top();
  edges.pop();
  const std::int64_t elapsed = std::max<std::int64_t>(0, edge.time_ns - now_ns.value_or(edge.time_ns));
  now_ns = std::max(edge.time_ns, now_ns.value_or(edge.time_ns));
  if (std::any_of(running.begin(), running.begin() + kPause, [](int count) { return count > 0; })) {
    busy_ns += elapsed;
  } else if (running[kPause] <= 0) {
    gap_ns += elapsed;
  }
  for (int kind = 0; kind < kCopyKinds && running[kKernel] > 0; ++kind)
    overlapped_ns[kind] += std::max(0, running[kind]) * elapsed;
  running[edge.kind] += edge.change;
  if (edge.change < 0 || edge.kind == kPause) return;

  const std::int64_t waited_ns = busy_ns > 0 ? gap_ns : 0;
  gap_ns = 0;
  idle_ns += waited_ns;
  if (edge.kind == kKernel) {
    gaps.start_kernel(waited_ns, edge);
  } else {
    gaps.start_copy(waited_ns, edge.kind == copy_kind({.direction = CopyDirection::on_device}));
  }
}

void Timeline::add(int gpu, int kind, std::int64_t start_ns, std::int64_t end_ns,
                   std::optional<std::uint32_t> graph_launch) {
  if (end_ns <= start_ns) return;
  Lane& lane = lanes_[gpu];
  lane.edges.push({start_ns, kind, 1, graph_launch, end_ns - start_ns < kTinyNodeNs});
  lane.edges.push({end_ns, kind, -1, {}, false});
  while (lane.edges.size() > kReorderedEdges) lane.pass_first_edge();
}

void Timeline::add_kernel(int gpu, std::int64_t start_ns, std::int64_t end_ns,
                          std::optional<std::uint32_t> graph_launch) {
  add(gpu, kKernel, start_ns, end_ns, graph_launch);
}

void Timeline::add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns) { add(gpu, kPause, start_ns, end_ns); }

void Timeline::add_copy(int gpu, std::int64_t start_ns, std::int64_t end_ns, const Transfers& copy) {
  const int kind = copy_kind(copy);
  Transfers& copies = transfers_[kind];
  copies = {.direction = copy.direction,
            .pageable = copy.pageable,
            .count = copies.count + 1,
            .bytes = copies.bytes + copy.bytes,
            .time_us = copies.time_us + microseconds(std::max<std::int64_t>(0, end_ns - start_ns)),
            .kind = copy.pageable ? CopyKind::plain : copy.kind};
  add(gpu, kind, start_ns, end_ns);
}

void Timeline::repeat_copy(const Transfers& copy, double time_us, std::int64_t count) {
  const int kind = copy_kind(copy);
  transfers_[kind].count += count;
  transfers_[kind].bytes += copy.bytes * static_cast<double>(count);
  untraced_us_[kind] += time_us * static_cast<double>(count);
}

void Timeline::summarize(ProgramSummary& summary) const {
  auto transfers = transfers_;
  summary.span_us = summary.idle_time_us = 0;
  summary.gaps = GapsByKind{};
  for (const auto& entry : lanes_) {
    Lane lane = entry.second;
    while (!lane.edges.empty()) lane.pass_first_edge();
    *summary.span_us += microseconds(lane.busy_ns + lane.idle_ns);
    *summary.idle_time_us += microseconds(lane.idle_ns);
    lane.gaps.add_to(*summary.gaps);
    for (int kind = 0; kind < kCopyKinds; ++kind)
      transfers[kind].overlapped_us += microseconds(lane.overlapped_ns[kind]);
  }
  for (int kind = 0; kind < kCopyKinds; ++kind) {
    Transfers& copies = transfers[kind];
    if (copies.time_us > 0) copies.overlapped_us *= 1 + untraced_us_[kind] / copies.time_us;
    copies.time_us += untraced_us_[kind];
  }
  summary.transfers.clear();
  std::copy_if(transfers.begin(), transfers.end(), std::back_inserter(summary.transfers),
               [](const Transfers& copies) { return copies.count > 0; });
}

}  // namespace warpbound

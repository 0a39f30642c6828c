#include "models/program/timeline.hpp"

#include <algorithm>

namespace warpbound {
namespace {

// Records of different streams arrive out of order by a buffer or two; this holds several buffers' worth.
constexpr std::size_t kReorderedEdges = 1 << 16;

double microseconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; }

}  // namespace

void Timeline::Lane::pass_first_edge() {
  const Edge edge = edges.top();
  edges.pop();
  const std::int64_t elapsed = std::max<std::int64_t>(0, edge.time_ns - now_ns.value_or(edge.time_ns));
  now_ns = std::max(edge.time_ns, now_ns.value_or(edge.time_ns));
  if (std::any_of(running.begin(), running.begin() + kPause, [](int count) { return count > 0; })) {
    idle_ns += busy_ns > 0 ? gap_ns : 0;
    gap_ns = 0;
    busy_ns += elapsed;
  } else if (running[kPause] <= 0) {
    gap_ns += elapsed;
  }
  for (int kind = 0; kind < kCopyKinds && running[kKernel] > 0; ++kind)
    overlapped_ns[kind] += std::max(0, running[kind]) * elapsed;
  running[edge.kind] += edge.change;
}

void Timeline::add(int gpu, int kind, std::int64_t start_ns, std::int64_t end_ns) {
  if (end_ns <= start_ns) return;
  Lane& lane = lanes_[gpu];
  lane.edges.push({start_ns, kind, 1});
  lane.edges.push({end_ns, kind, -1});
  while (lane.edges.size() > kReorderedEdges) lane.pass_first_edge();
}

void Timeline::add_kernel(int gpu, std::int64_t start_ns, std::int64_t end_ns) { add(gpu, kKernel, start_ns, end_ns); }

void Timeline::add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns) { add(gpu, kPause, start_ns, end_ns); }

void Timeline::add_copy(int gpu, std::int64_t start_ns, std::int64_t end_ns, CopyDirection direction, bool pageable,
                        double bytes) {
  const int kind = 2 * static_cast<int>(direction) + (pageable ? 1 : 0);
  Transfers& copies = transfers_[kind];
  copies = {direction, pageable, copies.count + 1, copies.bytes + bytes,
            copies.time_us + microseconds(std::max<std::int64_t>(0, end_ns - start_ns))};
  add(gpu, kind, start_ns, end_ns);
}

void Timeline::summarize(ProgramSummary& summary) const {
  auto transfers = transfers_;
  summary.span_us = summary.idle_time_us = 0;
  for (const auto& entry : lanes_) {
    Lane lane = entry.second;
    while (!lane.edges.empty()) lane.pass_first_edge();
    *summary.span_us += microseconds(lane.busy_ns + lane.idle_ns);
    *summary.idle_time_us += microseconds(lane.idle_ns);
    for (int kind = 0; kind < kCopyKinds; ++kind)
      transfers[kind].overlapped_us += microseconds(lane.overlapped_ns[kind]);
  }
  summary.transfers.clear();
  std::copy_if(transfers.begin(), transfers.end(), std::back_inserter(summary.transfers),
               [](const Transfers& copies) { return copies.count > 0; });
}

}  // namespace warpbound

// Cures for a GPU that waits for its host.

#include <algorithm>
#include <utility>

#include "models/base/lists.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/program/launch_groups.hpp"
#include "models/step_advice/cure.hpp"

namespace warpbound {
namespace {

// A smaller copy takes its latency, not its bytes.
constexpr double kLargeCopyBytes = 256 * 1024;
// Launching a graph takes the host this long, and its nodes follow each other after this.
constexpr double kGraphLaunchUs = 10;
constexpr double kNodeGapUs = 0.3;
// A host that takes this long between two calls is doing something else than launching.
constexpr double kHostWorkUs = 0.5 * kLongestLaunchGapUs;

bool is_large(const StepWork& work, WorkKind kind) { return work.kind == kind && work.bytes >= kLargeCopyBytes; }

void cure_pageable(const CureContext& context, WorkKind kind) {
  Cure cure{FindingId::host_transfers, "", context.unchanged};
  double bytes = 0, time_us = 0;
  cure.blamed = change_work(
      context.view, cure.step, [&](const StepWork& work, const Turn&) { return is_large(work, kind) && work.pageable; },
      [&](const StepWork& work, Turn& turn) {
        bytes += work.bytes;
        time_us += work.time_us;
        turn.gpu_us = std::min(turn.gpu_us, work.bytes / (1000 * pinned_gb_per_s(context.view.device)));
        turn.blocks_host &= kind == WorkKind::download;
      });
  if (cure.blamed.empty()) return;
  const bool is_torch = context.view[cure.blamed.front()].name.has_value();
  cure.message =
      concat(bytes_text(bytes), " a step go ", kind == WorkKind::upload ? "to the GPU from" : "from the GPU to",
             " pageable memory, at ", rate_text(bytes / time_us / 1000, "B"), ". Pin the host memory",
             is_torch ? " once, with pin_memory=True, and copy with non_blocking=True." : ", as with cudaMallocHost.");
  context.cures.push_back(std::move(cure));
}

// The step then takes the longer of the copies and the rest.
void cure_serial_copies(const CureContext& context, WorkKind kind) {
  const auto fits = [&](const StepWork& work, const Turn&) { return is_large(work, kind) && !work.pageable; };
  Cure cure{FindingId::host_transfers, "", context.unchanged};
  double copies_us = 0, exposed_us = 0;
  change_work(context.view, cure.step, fits, [&](const StepWork& work, const Turn& turn) {
    copies_us += work.time_us;
    exposed_us += turn.gpu_us;
  });
  if (exposed_us <= 0) return;
  const double left_us = std::max(0.0, copies_us - (context.view.step.time_us - exposed_us));
  cure.blamed = change_work(context.view, cure.step, fits,
                            [&](const StepWork&, Turn& turn) { turn.gpu_us *= left_us / exposed_us; });
  cure.message = concat("Kernels wait ", time_text(exposed_us), " a step for copies ",
                        kind == WorkKind::upload ? "to the GPU" : "to the host",
                        ". Copy in a stream of its own, behind the kernels of another step.");
  context.cures.push_back(std::move(cure));
}

// The host's work in between becomes a pass over the data.
void cure_round_trips(const CureContext& context) {
  const StepView& view = context.view;
  const auto large_bytes = [&](int index, WorkKind kind) {
    const auto found =
        std::ranges::find_if(view[index].work, [&](const StepWork& work) { return is_large(work, kind); });
    return found != view[index].work.end() ? found->bytes : 0;
  };
  Cure cure{FindingId::host_transfers, "", context.unchanged};
  for (int down = 0; down < view.size() && view.device != nullptr; ++down) {
    const double bytes = large_bytes(down, WorkKind::download);
    int up = down + 1;
    while (bytes > 0 && up < view.size() && view.launches({up}) == 0 && large_bytes(up, WorkKind::upload) == 0) ++up;
    if (bytes == 0 || up == view.size() || large_bytes(up, WorkKind::upload) == 0) continue;
    for (int index = down; index <= up; ++index) std::ranges::fill(cure.step.turns_of(index), Turn{});
    cure.step.turns_of(up).front().gpu_us = view.dram_us(bytes + large_bytes(up, WorkKind::upload)) / kGoodShareOfDram;
    cure.blamed.insert(cure.blamed.end(), {down, up});
    down = up;
  }
  cure.message = concat("Data goes to the host and straight back, in copies of ", time_text(view.time_us(cure.blamed)),
                        " a step. If the GPU can do what the host does in between, keep the data there.");
  if (!cure.blamed.empty()) context.cures.push_back(std::move(cure));
}

std::string_view advice_on_wait(const StepOperation& operation) {
  const std::string_view name = short_name_of(operation);
  if (name == "_local_scalar_dense")
    return "It reads a value, as item(), print and `if` do. Keep it in a tensor, and read it only now and then.";
  if (contains(name, "nonzero") || contains(name, "unique") || contains(name, "masked_select"))
    return "The size of its result depends on the data, as with a boolean index. Use torch.where, or multiply by the "
           "mask.";
  if (std::ranges::find(operation.work, WorkKind::upload, &StepWork::kind) != operation.work.end())
    return "It copies to the GPU. Make the tensor once before the loop, or copy it from pinned memory with "
           "non_blocking=True.";
  return "Wait only when the host needs a result, and let it queue the next work meanwhile.";
}

void cure_host_work(const CureContext& context) {
  const StepView& view = context.view;
  Cure cure{FindingId::host_work, "", context.unchanged};
  double time_us = 0;
  cure.blamed = change_work(
      view, cure.step,
      [](const StepWork& work, const Turn& turn) { return turn.host_us > kHostWorkUs || work.stall_us > 0; },
      [&](const StepWork& work, Turn& turn) {
        time_us += work.stall_us + (turn.host_us > kHostWorkUs ? std::exchange(turn.host_us, 0) : 0);
      });
  cure.step.drop_stalls();
  if (cure.blamed.empty()) return;

  cure.message =
      concat("The GPU waits while the host does other work for ", time_text(time_us), " a step",
             costliest_caller(view, cure.blamed) != nullptr ? ", most of it just before this line" : "",
             ". Do that work on the GPU, once before the loop, or ahead of time in enough workers of a data loader.");

  context.cures.push_back(std::move(cure));
}

}  // namespace

void cure_transfers(const CureContext& context) {
  for (const WorkKind kind : {WorkKind::upload, WorkKind::download}) {
    cure_pageable(context, kind);
    cure_serial_copies(context, kind);
  }
  cure_round_trips(context);
}

// Removing one wait of several gains little, so they are one change.
void cure_waits(const CureContext& context) {
  const StepView& view = context.view;
  Cure cure{FindingId::host_waits, "", context.unchanged};
  const Operations waiting = change_work(
      view, cure.step,
      [](const StepWork& work, const Turn& turn) { return turn.blocks_host && work.bytes < kLargeCopyBytes; },
      [](const StepWork&, Turn& turn) { turn = {}; });
  if (waiting.empty()) return;
  std::map<std::pair<std::string, int>, Operations> by_line;
  for (const int index : waiting) {
    const Caller caller = view[index].caller.value_or(Caller{});
    by_line[{caller.file, caller.line}].push_back(index);
  }
  cure.blamed = std::ranges::max_element(by_line, {}, [](const auto& entry) { return entry.second.size(); })->second;
  cure.message = concat("The host waits for the GPU ",
                        waiting.size() == 1 ? "once" : concat(count_text(std::ssize(waiting)), " times"), " a step",
                        by_line.size() > 1 ? concat(", at ", by_line.size(), " lines") : "",
                        ", and the GPU then waits for the host. ", advice_on_wait(view[cure.blamed.front()]));
  context.cures.push_back(std::move(cure));
}

void cure_launches(const CureContext& context) {
  const StepView& view = context.view;
  cure_host_work(context);

  Cure graph{FindingId::tiny_launches, "", context.unchanged};
  bool has_graph = false, is_first = true, waits = false;
  graph.blamed = change_work(
      view, graph.step,
      [&](const StepWork& work, const Turn& turn) {
        has_graph |= work.in_graph;
        is_first |= turn.blocks_host;
        waits |= turn.blocks_host;
        return !work.in_graph && !holds_host(work) && turn.host_us <= kHostWorkUs;
      },
      [&](const StepWork&, Turn& turn) {
        turn.host_us = std::exchange(is_first, false) ? std::min(turn.host_us, kGraphLaunchUs) : 0;
      });
  // Every step has gaps between queued kernels, so they alone are no reason for a graph.
  const bool waits_for_host = graph.step.speedup() >= kLeastProgramSpeedup;
  for (const int index : graph.blamed) {
    for (Turn& turn : graph.step.turns_of(index)) turn.gap_us = std::min(turn.gap_us, kNodeGapUs);
  }
  const bool is_torch = std::ranges::any_of(graph.blamed, [&](int index) { return view[index].name.has_value(); });
  graph.message = concat(
      "The GPU idles ", time_text(std::max(0.0, view.step.idle_time_us - view.stalls_us())), " a step, waiting for ",
      plural(view.launches(graph.blamed), "kernel"), " to be launched one by one. ",
      has_graph ? "These are outside the program's graphs: capture them too" : "Replay them as a CUDA graph",
      is_torch ? ", with torch.cuda.graph or torch.compile(mode=\"reduce-overhead\")." : ", or fuse them.",
      waits ? " A graph must end wherever the host waits." : "",
      view.step.shapes_vary ? " It needs the same shapes in every step, so pad them or use a static cache first." : "");
  if (waits_for_host && view.launches(graph.blamed) > 1) context.cures.push_back(std::move(graph));

  Cure nodes{FindingId::tiny_graph_nodes, "", context.unchanged};
  double gaps_us = 0;
  nodes.blamed = change_work(
      view, nodes.step,
      [](const StepWork& work, const Turn&) {
        return work.in_graph && work.host_us == 0 && work.time_us < kTinyLaunchUs;
      },
      [&](const StepWork&, Turn& turn) { gaps_us += std::exchange(turn.gap_us, 0); });
  nodes.message =
      concat("The GPU waits ", time_text(gaps_us), " a step before tiny nodes. Fuse them with their neighbours.");
  context.cures.push_back(std::move(nodes));
}

}  // namespace warpbound

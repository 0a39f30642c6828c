#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/named_enum.hpp"
#include "models/data/caller.hpp"

namespace warpbound {

// A tensor on the GPU, as an operator was given it.
struct Tensor {
  std::int64_t storage = 0;  // Views of one allocation share this number.
  std::int64_t offset = 0;   // in elements
  std::string type;          // as PyTorch names it, such as bfloat16
  TensorShape shape;
  double bytes = 0;  // An axis that is broadcast counts once.
  bool is_contiguous = true;
};

//   copy  a copy or fill within the GPU
//   wait  a call in which the host waits for the GPU
WARPBOUND_NAMED_ENUM(WorkKind, kernel, copy, upload, download, wait)

// Work that is already queued starts at most about this long after the work before it.
constexpr double kQueuedGapUs = 2;

// One kernel, copy or wait of a step, with its median times.
struct StepWork {
  WorkKind kind = WorkKind::kernel;
  std::optional<int> row;  // It equals the `step.row` of its kernel.
  double time_us = 0;
  double hidden_us = 0;  // the part of that during which earlier work still ran
  double gap_us = 0;     // how long the GPU idled before it, while it was traced
  double host_us = 0;    // how long the host took to get here from the call before, without its waits
  double stall_us = 0;   // the mean time of long waits before it that only some steps have
  double bytes = 0;      // of a copy
  bool pageable = false;
  bool in_graph = false;
};

// What one call of an operator gave the GPU to do. Work that no operator launched has one of its own.
struct StepOperation {
  std::optional<Caller> caller;     // Its time is that of one step.
  std::optional<std::string> name;  // the innermost operator, such as aten::addmm
  // The operations of one outermost operator share a number, and those of its backward pass have it too.
  std::optional<std::int64_t> number;
  std::vector<Tensor> reads;
  std::vector<Tensor> writes;
  std::vector<StepWork> work;
};

//   untraced  the time is that of steps which ran with tracing switched off
//   traced    it is that of traced steps, less what warpbound's own tracing is known to cost the host
WARPBOUND_NAMED_ENUM(StepBasis, traced, untraced)

// One round of the loop in which a program spends its time.
struct Step {
  std::int64_t count = 0;
  double time_us = 0;
  double idle_time_us = 0;
  StepBasis basis = StepBasis::traced;
  double startup_us = 0;  // from the first work on the GPU to the first step
  bool shapes_vary = false;
  std::vector<StepOperation> operations;
};

// A kernel's launches in one step.
struct StepShare {
  int row = 0;
  std::int64_t launch_count = 0;
  double time_us = 0;
};

}  // namespace warpbound

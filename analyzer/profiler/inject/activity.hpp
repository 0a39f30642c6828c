#pragma once

namespace warpbound {

// From now on, CUPTI's records of kernels and copies go to the current recording.
void record_activity();
void stop_activity();

// Delivers the records of finished work; with `all`, also those in buffers that hold unfinished work.
void flush_activity(bool all);

// Returns true if another profiler is tracing this process's kernels.
bool are_kernels_traced();
// Returns true if CUPTI's clock counts something other than nanoseconds, as it does after PyTorch's profiler has run.
bool is_clock_replaced();

}  // namespace warpbound

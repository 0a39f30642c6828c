#pragma once

namespace warpbound {

// From now on, CUPTI's records of kernels and copies go to the current recording.
void record_activity();
void stop_activity();

// Delivers the records of finished work; with `all`, also those in buffers that hold unfinished work.
void flush_activity(bool all);

}  // namespace warpbound

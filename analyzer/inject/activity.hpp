#pragma once

#include "analyzer/recorder/ledger.hpp"

namespace warpbound {

// From now on, CUPTI's records of kernels and copies go to `ledger`, which must never be destroyed.
void record_activity(Ledger& ledger);
void stop_activity();

// Delivers the records of finished work; with `all`, also those in buffers that hold unfinished work.
void flush_activity(bool all);

}  // namespace warpbound

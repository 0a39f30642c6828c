#pragma once

#include "analyzer/profiler/recorder/open_ranges.hpp"

namespace warpbound {

// NVTX reports to this library itself rather than to CUPTI, since a program may open a range before it uses CUDA, and
// may bring a CUPTI of its own.
OpenRanges& program_ranges();

}  // namespace warpbound

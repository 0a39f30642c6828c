#pragma once

#include <cuda.h>

#include "analyzer/gpu/cupti/metric_set.hpp"
#include "analyzer/gpu/cupti/sample_set.hpp"
#include "analyzer/profiler/recorder/instruments.hpp"

namespace warpbound {

// These make the three users of a GPU's counters. The context must be current, and the metrics must outlive the result.

std::unique_ptr<PassCounter> make_live_pass_counter(CUcontext context, const MetricSet& metrics, bool replays,
                                                    std::size_t most_ranges);

std::unique_ptr<UnitSampler> make_live_unit_sampler(CUcontext context, int gpu, const SampleSet& metrics);
std::unique_ptr<StallSampler> make_live_stall_sampler(CUcontext context);

}  // namespace warpbound

#pragma once

#include <cuda.h>

#include "analyzer/cupti/sample_set.hpp"
#include "analyzer/recorder/instruments.hpp"
#include "analyzer/recorder/profile_settings.hpp"

namespace warpbound {

// The three uses of a GPU's counters. The context is current while each is made.

std::unique_ptr<PassCounter> make_live_pass_counter(CUcontext context, int gpu, const ProfileSettings& settings,
                                                    std::vector<std::string>& notes);
// `metrics` must outlive it.
std::unique_ptr<UnitSampler> make_live_unit_sampler(CUcontext context, int gpu, const SampleSet& metrics);
std::unique_ptr<StallSampler> make_live_stall_sampler(CUcontext context);

}  // namespace warpbound

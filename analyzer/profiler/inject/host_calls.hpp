#pragma once

#include <cupti.h>

#include "analyzer/profiler/recorder/recorder.hpp"

namespace warpbound {

// Returns the driver's calls that copy, fill, wait for the GPU or instantiate a graph.
std::vector<CUpti_CallbackId> host_calls();

// Tells the recorder of the call, on its way in and out. Returns false if it is none of those.
bool on_host_call(Recorder& recorder, CUpti_CallbackId id, const CUpti_CallbackData& call);

}  // namespace warpbound

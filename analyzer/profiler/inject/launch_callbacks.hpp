#pragma once

#include <cupti.h>

#include "analyzer/profiler/recorder/recorder.hpp"

namespace warpbound {

enum class LaunchKind { plain, cooperative, configured };

// Tells the recorder of a call that launches a kernel, on its way in and out, and changes the call as it is told.
// `is_per_thread`: whether the null stream is the thread's own.
void on_launch(Recorder& recorder, LaunchKind kind, bool is_per_thread, const CUpti_CallbackData& call);

}  // namespace warpbound

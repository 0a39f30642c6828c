#pragma once

#include <cupti.h>

#include "analyzer/profiler/recorder/recorder.hpp"

namespace warpbound {

enum class LaunchKind { plain, cooperative, configured };

// Tells the recorder of a call that launches a kernel, on its way in and out, and changes the call as the recorder
// says. `is_per_thread` is true if the null stream means the thread's own stream.
void on_launch(Recorder& recorder, LaunchKind kind, bool is_per_thread, const CUpti_CallbackData& call);

}  // namespace warpbound

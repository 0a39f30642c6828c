#pragma once

#include "analyzer/recorder/recorder.hpp"

namespace warpbound {

// From now on, the program's calls into the driver go to `recorder`. Neither argument may ever be destroyed.
void watch_calls(Recorder& recorder, const ProfileSettings& settings);
void stop_watching_calls();

}  // namespace warpbound

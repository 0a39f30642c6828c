#pragma once

#include "analyzer/profiler/recorder/profile_settings.hpp"

namespace warpbound {

// CUPTI takes one subscriber at a time.
bool is_subscription_free();
void subscribe();

// From now on, the program's calls into the driver go to the current recording.
void watch_calls(const ProfileSettings& settings);
void stop_watching_calls();

}  // namespace warpbound

#pragma once

#include <cupti.h>

#include <string_view>

#include "models/base/errors.hpp"
#include "support/shared_library.hpp"

#define WARPBOUND_CUPTI_RESULT(function, ...) WARPBOUND_LOADED(::warpbound::cupti(), function)(__VA_ARGS__)
#define WARPBOUND_CUPTI(function, ...) \
  ::warpbound::check_cupti(WARPBOUND_CUPTI_RESULT(function, __VA_ARGS__), #function)

namespace warpbound {

const SharedLibrary& cupti();

// Returns a message that says why CUPTI refused, and how to mend that.
std::string cupti_refusal(CUptiResult result, std::string_view call);

inline void check_cupti(CUptiResult result, std::string_view call) {
  if (result != CUPTI_SUCCESS) throw MachineError(cupti_refusal(result, call));
}

// Starts CUPTI's profiler, which is the first thing that fails without permission.
std::string chip_name_of(int device);

}  // namespace warpbound

#pragma once

#include <cstdint>

#include "analyzer/recorder/instruments.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

// A call that launches a kernel, as the program makes it.
struct LaunchCall {
  std::uint32_t id = 0;  // which its record will carry
  Handle context = nullptr;
  Handle stream = nullptr;
  Handle function = nullptr;
  LaunchRecord launch;  // its name and configuration
};

}  // namespace warpbound

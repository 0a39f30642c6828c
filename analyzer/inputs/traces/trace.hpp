#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/data/device_profile.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

struct TracedGpu {
  std::string name;             // The name as the file prints it.
  DeviceAttributes attributes;  // These leave out a name that is cut too short to identify the product.
  bool is_foreign = false;      // Another vendor's GPU has version numbers that are not a compute capability.
};

// What another profiler recorded of one process.
struct Trace {
  std::map<int, TracedGpu> devices;
  std::optional<std::string> host;
  std::optional<int> rank;
  std::optional<ProgramSummary> program;
  std::vector<GroupedKernel> kernels;
  std::vector<std::string> notes;
  std::vector<std::string> unread;
  bool concurrent = false;  // True if it ran at the same time as all other processes of its file.
};

}  // namespace warpbound

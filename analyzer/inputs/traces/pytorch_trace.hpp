#pragma once

#include <filesystem>
#include <map>

#include "models/data/device_profile.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

struct Trace {
  std::map<int, DeviceAttributes> devices;
  std::optional<int> rank;
  ProgramSummary program;
  std::vector<GroupedKernel> kernels;
  std::vector<std::string> notes;
};

// By the file's first bytes, compressed or not.
bool is_pytorch_trace(const std::filesystem::path& path);

// Streams the file. What it must remember of a long one goes to a temporary folder.
Trace read_pytorch_trace(const std::filesystem::path& path);

}  // namespace warpbound

#pragma once

#include "analyzer/cli/command.hpp"
#include "analyzer/workflows/analyze.hpp"

// Flags that several commands take alike.
namespace warpbound {

std::vector<Flag> joined(std::initializer_list<std::vector<Flag>> lists);

// The flags for the launch settings with these keys, separated by spaces.
std::vector<Flag> launch_flags(std::string_view keys, const std::string& group);

// Sets what the launch flags say, over what the launch already has. True if any was given.
bool apply_launch_flags(const Arguments& arguments, Launch& launch);

// The launches of a launch file, or the one that a kernel file and the flags make up; the flags apply to all of them.
std::vector<Launch> launches_from(const Arguments& arguments);

Flag device_flag();
Flag gpu_flag();
WorkerSetup worker_from(const Arguments& arguments);

std::vector<Flag> measuring_flags();
AnalyzeOptions analyze_options_from(const Arguments& arguments);

}  // namespace warpbound

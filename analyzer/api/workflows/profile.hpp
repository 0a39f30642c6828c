#pragma once

#include <filesystem>

#include "analyzer/profiler/recorder/profile_settings.hpp"
#include "models/data/report.hpp"

namespace warpbound {

struct Profiled {
  Report report;  // a run for each process that used CUDA
  int wait_status = 0;
};

// Assesses and joins what the injected library has left in the settings' folder. `keeps_verdicts`: in its files too.
Report judge_recordings(const ProfileSettings& settings, bool keeps_verdicts);

// Runs the program with the injected library that lies beside the program `warpbound`.
// `settings.folder`, if set, keeps a report for each process.
Profiled profile_program(const std::vector<std::string>& words, ProfileSettings settings,
                         const std::filesystem::path& warpbound);

}  // namespace warpbound

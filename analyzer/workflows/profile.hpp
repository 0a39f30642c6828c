#pragma once

#include "analyzer/workflows/profile_settings.hpp"
#include "models/report.hpp"

namespace warpbound {

struct Profiled {
  Report report;  // a run for each process that used CUDA
  int wait_status = 0;
};

// Runs the program with the injected library. `settings.folder`, if set, keeps a report for each process.
Profiled profile_program(const std::vector<std::string>& words, ProfileSettings settings);

}  // namespace warpbound

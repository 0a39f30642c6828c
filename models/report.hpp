#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/assessment.hpp"
#include "models/gate_result.hpp"
#include "models/program_summary.hpp"

namespace warpbound {

// The outcome of comparing a sweep's points.
struct SweepSummary {
  std::optional<int> best;      // the fastest correct point, as an index into the report's kernels
  std::optional<double> noise;  // the points' median spread
  std::vector<int> ties;        // points that are within the noise of the best
};

// One invocation that contributed kernels.
struct Run {
  std::string command;
  std::optional<std::string> input;
  std::optional<std::string> host;
  std::optional<int> rank;
  std::optional<SweepSummary> sweep;
  std::optional<ProgramSummary> program;
  std::vector<std::string> notes;
};

struct KernelReport {
  std::string key;  // the same for the same kernel and launch in every build
  std::optional<int> device;
  int run = 0;
  Observation observation;
  Assessment assessment;
};

// What every command produces and every writer takes.
struct Report {
  std::vector<DeviceProfile> devices;
  std::vector<Run> runs;
  std::vector<KernelReport> kernels;
  std::optional<Gate> gate;
  std::optional<Comparison> comparison;

  [[nodiscard]] const DeviceProfile* device_of(const KernelReport& kernel) const {
    return kernel.device ? &devices.at(*kernel.device) : nullptr;
  }

  [[nodiscard]] std::vector<std::vector<const KernelReport*>> kernels_by_run() const;

  // Adds an observation of the last run.
  void add(Observation observation, std::optional<int> device);
};

// Gives every kernel its key. Those that share a name are numbered by file, then in the order of the input.
void assign_keys(Report& report);

// Appends #2, #3 and so on to each key that an earlier kernel has.
void make_keys_unique(Report& report);

// Gives every kernel its key and its assessment. A gate or comparison of the earlier assessments is dropped.
void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices);

// Names the best of the last run's kernels.
SweepSummary summarize_sweep(const Report& report);

}  // namespace warpbound

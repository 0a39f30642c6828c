#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/assessment.hpp"
#include "models/data/gate_result.hpp"
#include "models/data/program_summary.hpp"

namespace warpbound {

// These limit the source that a report quotes. Generated code may be all one line.
constexpr std::size_t kMostQuotedLines = 30;
constexpr std::size_t kQuotedWidth = 200;

// The outcome of comparing a sweep's points.
struct SweepSummary {
  std::optional<int> best;        // The fastest correct point, as an index into the report's kernels.
  std::optional<double> noise;    // The median of the points' spreads.
  std::vector<int> ties;          // The points that are within the noise of the best, or its predicted range.
  std::vector<std::string> code;  // The lines of CUDA C++ that apply the best point.
};

// An input may be incomplete with no sign of it: a folder may lack a whole file, and a log or an export any kernel.
WARPBOUND_NAMED_ENUM(Omissions, none, files, kernels)

// One invocation that contributed kernels.
struct Run {
  std::string command;
  std::optional<std::string> input;
  std::optional<std::string> host;
  std::optional<int> rank;
  std::optional<SweepSummary> sweep;
  std::optional<ProgramSummary> program;
  std::vector<std::string> notes;
  std::vector<std::string> unread;    // The parts of the input that could not be read. No gate passes such a run.
  std::vector<std::string> gpus;      // The GPUs as the input names them, whether or not they have a profile.
  std::optional<std::int64_t> calls;  // How often a measured function was called. Counts and totals are per call.
  Omissions may_omit = Omissions::none;
  bool concurrent = false;  // True if the input shows that all its processes ran at the same time.
};

struct KernelReport {
  std::string key;  // The key of a kernel and launch is the same in every build.
  std::optional<int> device;
  int run = 0;
  Observation observation;
  Assessment assessment;

  // Returns the time that sweeps and gates compare: the measured one, or a simulation's prediction.
  [[nodiscard]] std::optional<double> compared_time_us() const {
    return observation.simulation ? assessment.predicted_time_us : observation.time_us;
  }
  [[nodiscard]] std::optional<double> time_over_floor() const {
    const std::optional<double> time_us = observation.time_us ? observation.time_us : assessment.predicted_time_us;
    if (!time_us || !(assessment.floor_us > 0.0)) return std::nullopt;
    return *time_us / *assessment.floor_us;
  }
};

// These two return a kernel's time and that of all kernels: in the step, or in the run of a program that has none.
double ranked_us(const ProgramSummary& program, const Observation& kernel);
double ranked_kernel_us(const ProgramSummary& program);

// Every command produces a Report, and every writer takes one.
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

  // Adds an observation to the last run.
  void add(Observation observation, std::optional<int> device);
};

}  // namespace warpbound

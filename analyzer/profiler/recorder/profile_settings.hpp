#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analyzer/profiler/capture/capture_settings.hpp"
#include "models/data/observation.hpp"

namespace warpbound {

// What is recorded: a whole program, a block of code in the caller's own process, or a function that is called
// repeatedly.
WARPBOUND_NAMED_ENUM(Extent, program, block, function)

// The ways to use the GPU's performance counters. Every launch is timed in each of them.
struct TimingOnly {};
struct SampleOnly {};
// Samples all kernels, and then counts those whose samples leave the verdict open.
struct SampleAndCount {
  bool even_with_peers = false;
};
// Counts every kernel, which leaves nothing for samples to add.
struct CountEveryKernel {
  bool replay = false;               // CUPTI repeats one launch for all passes, instead of taking a launch for each.
  std::vector<std::string> metrics;  // These CUPTI metrics are counted besides our own.
};
using CounterMode = std::variant<SampleAndCount, TimingOnly, SampleOnly, CountEveryKernel>;

// The flags by which users of the command and of Python choose a CounterMode.
struct CounterFlags {
  bool timing_only = false;
  bool sample_only = false;
  bool count = false;
  bool replay = false;
  std::vector<std::string> metrics;
};

// Throws for flags that contradict each other.
CounterMode counter_mode_of(const CounterFlags& flags);

// What the injected library is told, by `profile` through the environment or by the Python package.
struct ProfileSettings {
  // What to measure.
  CounterMode counters;
  bool prove = false;
  bool lines = false;

  // Which launches to record.
  Extent extent = Extent::program;
  std::optional<std::string> kernel;  // a regular expression
  std::int64_t skip = 0;
  std::optional<std::string> nvtx_range;

  // Where the results go.
  std::string folder;       // Each process keeps its report up to date here.
  std::string code_folder;  // Each process leaves its stalls and its cubins with debugging information here.
  std::string command;      // the report's title
  std::string run_tag;      // It is part of the files' names, which tells this run's files from others.

  std::optional<CaptureSettings> capture;

  bool has_peers = false;  // The process is already known to work with other ranks or GPUs.

  // These apply only to a function.
  std::optional<CacheState> cache;        // the state of L2 at the start of each call
  bool has_setup = false;                 // Work that is not recorded runs between the calls.
  std::vector<std::string> triton_files;  // The metadata of the Triton kernels that it launches.
  bool may_have_idled = false;            // The GPU's clocks must rise before the function is timed.

  [[nodiscard]] bool is_of_function() const { return extent == Extent::function; }
  [[nodiscard]] bool reads_counters() const { return !std::holds_alternative<TimingOnly>(counters); }
  [[nodiscard]] bool samples_only() const { return std::holds_alternative<SampleOnly>(counters); }
  [[nodiscard]] bool samples() const { return samples_only() || std::holds_alternative<SampleAndCount>(counters); }
  [[nodiscard]] bool counts() const { return reads_counters() && !samples_only(); }
  [[nodiscard]] bool counts_with_peers() const;
  [[nodiscard]] bool replays() const;
  [[nodiscard]] std::vector<std::string> extra_metrics() const;
  [[nodiscard]] bool admits_only_some() const { return skip > 0 || nvtx_range || has_setup; }
};

constexpr const char* kSettingsVariable = "WARPBOUND_PROFILE_SETTINGS";

// The run tag of a function's very first call, which is the only one that is sure to find its inputs unused.
constexpr std::string_view kFirstCallTag = "first";

// Throws for a value that is out of range, and for source lines without counters.
void validate(const ProfileSettings& settings);

// The settings travel as JSON, in which "counters" holds the CounterFlags.
std::string settings_text(const ProfileSettings& settings);
ProfileSettings read_settings(const std::string& text);

}  // namespace warpbound

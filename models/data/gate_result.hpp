#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/named_enum.hpp"

// These are the results that `check` and `diff` add to a report.
namespace warpbound {

WARPBOUND_NAMED_ENUM(Rule, launchable, min_occupancy, min_blocks_per_sm, max_registers, max_shared_bytes,
                     max_stack_bytes, max_spill_bytes, verdicts, min_share_of_peak, max_lost_blocks,
                     max_new_spill_bytes, max_slowdown, optimized)

// `undecided` means that the rule could not be applied, which also fails the gate.
WARPBOUND_NAMED_ENUM(Ruling, failed, undecided, exempt)

constexpr auto kRulingRanks = enum_ranks({Ruling::failed, Ruling::undecided, Ruling::exempt});

// `launch_gaps` is the idle time without long waits and warm-up.
WARPBOUND_NAMED_ENUM(ProgramFigure, kernel_time, idle_time, launch_gaps, scope)

// Names one of the times that are measured for a whole program.
struct ProgramPart {
  int run = 0;  // An index into the report's runs.
  ProgramFigure figure = ProgramFigure::kernel_time;
  std::optional<std::string> scope;  // The name of the NVTX range.
};

struct Violation {
  std::optional<int> kernel;  // An index into the report's kernels. It is unset where the whole input is at fault.
  std::optional<Rule> rule;
  Ruling ruling = Ruling::failed;
  std::string message;
  std::optional<std::string> reason;   // The reason that the policy gives for an exemption.
  std::optional<ProgramPart> program;  // Set where a program's time is at fault, rather than one kernel.
  bool unread = false;                 // True if the cause is unread input, which fails under any rules.
};

struct Gate {
  bool passed = true;
  std::vector<Rule> rules;  // The rules that were applied to at least one kernel.
  std::vector<Violation> violations;
  std::vector<std::string> notes;
};

WARPBOUND_NAMED_ENUM(ChangeKind, worse, better, changed, added, removed)

constexpr auto kChangeRanks =
    enum_ranks({ChangeKind::worse, ChangeKind::better, ChangeKind::changed, ChangeKind::added, ChangeKind::removed});

struct FigureChange {
  std::string name;
  double before = 0;
  double after = 0;
};

struct Change {
  std::optional<int> kernel;  // Unset for one that was removed.
  std::optional<std::string> baseline_key;
  ChangeKind kind = ChangeKind::changed;
  std::string summary;  // For example, "registers 64 to 72: 4 blocks to 3, latency-bound, 18% slower".
  std::vector<FigureChange> figures;
  bool new_spills = false;  // New spills are shown even where the kernel got faster.
};

struct ProgramChange {
  ProgramPart part;
  ChangeKind kind = ChangeKind::changed;
  std::string summary;              // For example, "10 ms to 15 ms, 50% more; 100 launches to 150".
  std::optional<double> before_us;  // Unset for a range that was added.
  std::optional<double> after_us;   // Unset for one that was removed.
};

// A kernel's time in the baseline, whether or not it changed.
struct OldTime {
  int kernel = 0;  // An index into the report's kernels.
  double time_us = 0;
  bool predicted = false;
};

struct Comparison {
  std::int64_t unchanged = 0;
  std::vector<Change> changes;                 // Sorted by kChangeRanks.
  std::vector<ProgramChange> program_changes;  // Sorted by kChangeRanks.
  std::vector<std::string> baseline_inputs;
  std::vector<std::string> baseline_gpus;
  std::vector<OldTime> old_times;  // In the order of the kernels.
  std::vector<std::string> notes;  // These say what makes the two sides hard to compare.
};

// Puts the worst changes first.
void sort_changes(Comparison& comparison);

}  // namespace warpbound

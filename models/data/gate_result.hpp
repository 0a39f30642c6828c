#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/named_enum.hpp"

// What `check` and `diff` add to a report.
namespace warpbound {

WARPBOUND_NAMED_ENUM(Rule, launchable, min_occupancy, min_blocks_per_sm, max_registers, max_shared_bytes,
                     max_stack_bytes, max_spill_bytes, verdicts, min_share_of_peak, max_lost_blocks,
                     max_new_spill_bytes, max_slowdown, optimized)

// `undecided`: the rule could not be applied, which fails the gate as well.
WARPBOUND_NAMED_ENUM(Ruling, failed, undecided, exempt)

constexpr auto kRulingRanks = enum_ranks({Ruling::failed, Ruling::undecided, Ruling::exempt});

// `launch_gaps` is the idle time without long waits and warm-up.
WARPBOUND_NAMED_ENUM(ProgramFigure, kernel_time, idle_time, launch_gaps, scope)

// One time of a whole program.
struct ProgramPart {
  int run = 0;  // an index into the report's runs
  ProgramFigure figure = ProgramFigure::kernel_time;
  std::optional<std::string> scope;  // the range's name
};

struct Violation {
  std::optional<int> kernel;  // an index into the report's kernels; unset where the input as a whole is at fault
  std::optional<Rule> rule;
  Ruling ruling = Ruling::failed;
  std::string message;
  std::optional<std::string> reason;   // of the exemption
  std::optional<ProgramPart> program;  // where that is at fault, and no one kernel
  bool unread = false;                 // whether the cause is something that was not read, whatever the rules are
};

struct Gate {
  bool passed = true;
  std::vector<Rule> rules;  // those that were applied to at least one kernel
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
  std::optional<int> kernel;  // unset for one that was removed
  std::optional<std::string> baseline_key;
  ChangeKind kind = ChangeKind::changed;
  std::string summary;  // "registers 64 to 72: 4 blocks to 3, latency-bound, 18% slower"
  std::vector<FigureChange> figures;
  bool new_spills = false;  // which are shown even where the kernel is faster for them
};

struct ProgramChange {
  ProgramPart part;
  ChangeKind kind = ChangeKind::changed;
  std::string summary;              // "10 ms to 15 ms, 50% more; 100 launches to 150"
  std::optional<double> before_us;  // unset for a range that was added
  std::optional<double> after_us;   // unset for one that was removed
};

// A kernel's time in the baseline, whether or not it changed.
struct OldTime {
  int kernel = 0;  // an index into the report's kernels
  double time_us = 0;
  bool predicted = false;
};

struct Comparison {
  std::int64_t unchanged = 0;
  std::vector<Change> changes;                 // in the order of kChangeRanks
  std::vector<ProgramChange> program_changes;  // likewise
  std::vector<std::string> baseline_inputs;
  std::vector<std::string> baseline_gpus;
  std::vector<OldTime> old_times;  // in the order of the kernels
  std::vector<std::string> notes;  // what makes the two sides hard to compare
};

// The worst first.
void sort_changes(Comparison& comparison);

}  // namespace warpbound

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/data/report.hpp"

// How every format for people words a profiled program. Names are the users' own text, and are not escaped here.
namespace warpbound {

// What fits one screen together.
constexpr std::size_t kTopKernels = 12;
constexpr std::size_t kUsualScopes = 6;
constexpr std::size_t kTopLines = 10;

// "12.5 ms in 40 launches"
std::string kernel_time_label(const ProgramSummary& program);
// "50.1 ms a step, 96% of it on the GPU"
std::string step_label(const Step& step);
// Says how many steps there were, what is left out, and whether tracing is in their time.
std::string step_sentence(const Step& step);
// What is said of a step with no finding.
std::optional<std::string> nothing_to_change_sentence(const ProgramSummary& program);

// "train.py:41"
std::string place_label(std::string_view file, int line);

// Returns the lines that have time in the step, or in the run of a program with none. Without `most`, it returns all.
std::vector<ProgramLine> ranked_lines(const ProgramSummary& program, std::optional<std::size_t> most = kTopLines);
double share_of_lines(const ProgramLine& line, const ProgramSummary& program);

struct KernelRow {
  const KernelReport* kernel = nullptr;
  double share = 0;                          // of the program's kernel time, in a step if it has one
  std::optional<std::int64_t> launch_count;  // likewise
  std::string name;
  std::string variant;  // what tells it from its namesakes, if it has any: "(grid 64)", "#2"
  std::string basis;    // counted, sampled, proven, timed
  std::string scope;    // the innermost range that launched most of it; may be empty

  [[nodiscard]] std::string title() const { return variant.empty() ? name : name + " " + variant; }
};

// The most time comes first.
std::vector<KernelRow> kernel_rows(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                                   std::size_t name_width);

// Sets the variants of rows that have one name.
void tell_namesakes_apart(std::vector<KernelRow>& rows);

struct ScopeRow {
  std::string name;
  double total_us = 0;
  double share = 0;                    // of the program's kernel time
  Verdict verdict = Verdict::unknown;  // of most of its time that has one
  std::string verdict_text;            // "72% bandwidth-bound"; empty without a verdict
};

// The first `most` of the program's ranges.
std::vector<ScopeRow> scope_rows(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                                 std::size_t most);

struct LineRow {
  double share = 0;
  std::string place;  // file:line
  std::string reason;
  std::string source;
};

// The lines where most warps stall; without `most`, all that have samples.
std::vector<LineRow> line_rows(const Observation& observation, std::optional<std::size_t> most = 3);

// "on 132 SMs, 4 blocks per SM: 1.20 ms, 2: 2.10 ms; on 66 SMs, 4 blocks per SM: 2.30 ms"
std::string experiments_text(const Observation& observation);

std::optional<std::string> gaps_sentence(const ProgramSummary& program);
std::optional<std::string> overhead_sentence(const ProgramSummary& program);

}  // namespace warpbound

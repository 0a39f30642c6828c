#include "reports/program_labels.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "reports/labels.hpp"

namespace warpbound {
namespace {

double share_of_kernel_time(double time_us, const ProgramSummary& program) {
  return program.kernel_time_us > 0 ? time_us / program.kernel_time_us : 0;
}

std::string basis_label(const KernelReport& kernel) {
  constexpr auto labels = enum_table<Basis, std::string_view>({{Basis::description, "described"},
                                                               {Basis::timing, "timed"},
                                                               {Basis::counters, "counted"},
                                                               {Basis::experiment, "proven"},
                                                               {Basis::sampling, "sampled"},
                                                               {Basis::simulation, "simulated"}});
  if (kernel.observation.error) return "";
  const Basis basis = kernel.assessment.bottleneck.basis;
  return std::string(labels[basis == Basis::description && kernel.observation.time_us ? Basis::timing : basis]);
}

// A range holds all the time of those within it, so of nested ones the innermost has the least in the program.
std::string main_scope(const Observation& observation, const std::map<std::string_view, double>& program_us) {
  constexpr double most = 0.5;
  std::string innermost;
  double least_us = std::numeric_limits<double>::infinity();
  for (const Scope& scope : observation.scopes) {
    if (scope.total_us <= most * observation.timing.total_us.value_or(0)) continue;
    const auto found = program_us.find(scope.name);
    const double total_us = found != program_us.end() ? found->second : scope.total_us;
    if (total_us > least_us) continue;
    innermost = scope.name;
    least_us = total_us;
  }
  return innermost;
}

// By a trait that no namesake has, or else by its key's number.
void tell_apart(const std::vector<KernelRow*>& namesakes) {
  std::map<std::string, int> uses;
  for (const KernelRow* row : namesakes) {
    for (const std::string& trait : telling_traits(*row->kernel)) ++uses[trait];
  }
  for (KernelRow* row : namesakes) {
    const std::vector<std::string> traits = telling_traits(*row->kernel);
    const auto own =
        std::find_if(traits.begin(), traits.end(), [&](const std::string& trait) { return uses[trait] == 1; });
    row->variant = own != traits.end() ? concat("(", *own, ")") : concat("#", key_number(*row->kernel));
  }
}

}  // namespace

std::string kernel_time_label(const ProgramSummary& program) {
  return concat(time_text(program.kernel_time_us), " in ", count_text(program.launch_count),
                program.launch_count == 1 ? " launch" : " launches",
                program.simulated_on ? ", simulated on " + *program.simulated_on : "");
}

std::string step_label(const Step& step) {
  return concat(time_text(step.time_us), " a step, ",
                percent_text(step.time_us > step.idle_time_us ? 1 - step.idle_time_us / step.time_us : 0),
                " of it on the GPU");
}

std::string step_sentence(const Step& step) {
  const bool may_be_stretched = step.basis == StepBasis::traced && step.idle_time_us > 0.03 * step.time_us;
  return concat(
      "The loop ran ", plural(step.count, "step"),
      step.startup_us > 0 ? concat(", after ", time_text(step.startup_us), " of start-up that is left out here.") : ".",
      may_be_stretched ? " Every step was traced, so its idle time is less certain." : "");
}

std::optional<std::string> nothing_to_change_sentence(const ProgramSummary& program) {
  if (!program.step || !program.findings.empty()) return std::nullopt;
  const bool is_judged = program.counted_share > 0.5 || !program.lines.empty();
  const std::string faster = concat(" would make a step ", speedup_text(kLeastProgramSpeedup), " faster.");
  return is_judged ? "Nothing to change: no known change" + faster
                   : concat("Nothing between the kernels", faster, " Most of them have no verdict.");
}

std::string place_label(std::string_view file, int line) {
  constexpr std::size_t widest = 70;
  return concat(shortened(split(file, '/').back(), widest), ":", line);
}

std::vector<ProgramLine> ranked_lines(const ProgramSummary& program, std::optional<std::size_t> most) {
  constexpr double worth_a_row = 0.005;
  std::vector<ProgramLine> lines;
  for (const ProgramLine& line : program.lines) {
    if (line.ranked_us() <= 0 || (most && (lines.size() == most || share_of_lines(line, program) < worth_a_row))) break;
    lines.push_back(line);
  }
  return lines;
}

double share_of_lines(const ProgramLine& line, const ProgramSummary& program) {
  const double whole_us = program.step ? program.step->time_us : program.kernel_time_us;
  return whole_us > 0 ? std::min(1.0, line.ranked_us() / whole_us) : 0;
}

std::vector<KernelRow> kernel_rows(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                                   std::size_t name_width) {
  std::map<std::string_view, double> program_us;
  for (const Scope& scope : program.scopes) program_us[scope.name] = scope.total_us;
  const double whole_us = ranked_kernel_us(program);
  std::vector<KernelRow> rows;
  for (const KernelReport* kernel : kernels) {
    const Observation& observation = kernel->observation;
    rows.push_back({.kernel = kernel,
                    .share = whole_us > 0 ? ranked_us(program, observation) / whole_us : 0,
                    .launch_count = program.step ? observation.step.value_or(StepShare{}).launch_count
                                                 : observation.timing.launch_count,
                    .name = kernel_label(observation, name_width),
                    .basis = basis_label(*kernel),
                    .scope = main_scope(observation, program_us)});
  }
  tell_namesakes_apart(rows);
  if (program.step) std::ranges::stable_sort(rows, std::greater(), &KernelRow::share);
  return rows;
}

void tell_namesakes_apart(std::vector<KernelRow>& rows) {
  std::map<std::string_view, std::vector<KernelRow*>> by_name;
  for (KernelRow& row : rows) by_name[row.name].push_back(&row);
  for (const auto& entry : by_name) {
    if (entry.second.size() > 1) tell_apart(entry.second);
  }
}

std::vector<ScopeRow> scope_rows(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                                 std::size_t most) {
  std::map<std::string_view, EnumMap<Verdict, double>> verdict_us;
  for (const KernelReport* kernel : kernels) {
    const Verdict verdict = kernel->assessment.bottleneck.verdict;
    if (verdict == Verdict::unknown) continue;
    for (const Scope& scope : kernel->observation.scopes) verdict_us[scope.name][verdict] += scope.total_us;
  }
  std::vector<ScopeRow> rows;
  for (std::size_t index = 0; index < std::min(most, program.scopes.size()); ++index) {
    const Scope& scope = program.scopes[index];
    ScopeRow row{scope.name, scope.total_us, share_of_kernel_time(scope.total_us, program)};
    const EnumMap<Verdict, double>& times = verdict_us[scope.name];
    for (const Verdict verdict : all_of<Verdict>())
      row.verdict = times[verdict] > times[row.verdict] ? verdict : row.verdict;
    if (row.verdict != Verdict::unknown) {
      row.verdict_text = concat(percent_text(times[row.verdict] / std::max(scope.total_us, times[row.verdict])), " ",
                                verdict_label({.verdict = row.verdict}));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<LineRow> line_rows(const Observation& observation, std::optional<std::size_t> most) {
  constexpr double worth_a_row = 0.01;
  constexpr std::size_t text_width = 70;
  std::vector<LineRow> rows;
  for (const LineStalls& line : observation.lines) {
    if (most && (rows.size() == most || line.share < worth_a_row)) break;
    rows.push_back({line.share, place_label(line.file, line.line), chief_reason_label(line),
                    shortened(trim(line.source.value_or("")), text_width)});
  }
  return rows;
}

std::string experiments_text(const Observation& observation) {
  std::map<int, std::vector<std::string>, std::greater<>> by_sms;
  for (const Experiment& experiment : observation.experiments) {
    std::vector<std::string>& times = by_sms[experiment.sms];
    times.push_back(concat(
        times.empty() ? plural(experiment.blocks_per_sm, "block") + " per SM" : count_text(experiment.blocks_per_sm),
        ": ", time_text(experiment.time_us)));
  }
  std::vector<std::string> parts;
  for (const auto& [sms, times] : by_sms) parts.push_back(concat("on ", plural(sms, "SM"), ", ", join(times, ", ")));
  return join(parts, "; ");
}

std::optional<std::string> gaps_sentence(const ProgramSummary& program) {
  constexpr auto places =
      enum_table<GapKind, std::string_view>({{GapKind::eager_launch, "before launches"},
                                             {GapKind::warm_up, "before launches in the warm-up"},
                                             {GapKind::graph_launch, "before graphs"},
                                             {GapKind::graph_node, "between a graph's nodes"},
                                             {GapKind::tiny_graph_node, "around tiny nodes"},
                                             {GapKind::copy, "before copies"},
                                             {GapKind::long_wait, "in long waits, such as start-up"}});
  constexpr double worth_naming = 0.01;
  if (!program.gaps) return std::nullopt;
  const GapsByKind& gaps = *program.gaps;
  auto kinds = all_of<GapKind>();
  std::stable_sort(kinds.begin(), kinds.end(), [&](GapKind a, GapKind b) { return gaps[a].time_us > gaps[b].time_us; });
  std::vector<std::string> parts;
  for (const GapKind kind : kinds) {
    if (gaps[kind].time_us > worth_naming * program.kernel_time_us)
      parts.push_back(concat(time_text(gaps[kind].time_us), " ", places[kind]));
  }
  if (parts.empty()) return std::nullopt;
  return concat("The GPU idles ", join(parts, "; "), ".");
}

// Only a step's time shows what tracing costs within the driver.
std::optional<std::string> overhead_sentence(const ProgramSummary& program) {
  if (!program.overhead || program.overhead->run_us <= 0) return std::nullopt;
  const Overhead& overhead = *program.overhead;
  if (overhead.added_us && overhead.loop_slowdown) {
    const double slowdown = *overhead.loop_slowdown;
    return concat("Profiling added ", time_text(*overhead.added_us + overhead.exit_us),
                  " after CUDA had started. The loop took ",
                  slowdown < 2 ? concat(percent_text(slowdown - 1), " longer than")
                               : concat(speedup_text(slowdown), " as long as"),
                  " it does by itself.");
  }
  const double own_us = overhead.run_us - overhead.held_us;
  return concat("Profiling held the program up for ", time_text(overhead.held_us), " of its ",
                time_text(overhead.run_us),
                own_us > 0 ? concat(" (at least ", percent_text(overhead.held_us / own_us), " slower)") : "",
                overhead.exit_us > 0 ? concat(", and for ", time_text(overhead.exit_us), " at its exit") : "", ".");
}

}  // namespace warpbound

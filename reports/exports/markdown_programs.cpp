#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/markdown_parts.hpp"
#include "reports/labels.hpp"
#include "reports/program_labels.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kCellWidth = 60;

std::string program_heading(const Run& run) {
  const ProgramSummary& program = *run.program;
  std::string text = concat("### ", markdown_code(shortened(run.input.value_or("program"), kCellWidth)),
                            run.rank ? concat(", rank ", *run.rank) : "", "\n\n",
                            program.step ? concat(step_label(*program.step), ". ", step_sentence(*program.step))
                                         : kernel_time_label(program) + ".");
  if (!program.complete) text += " The process ended before all its records were written.";
  for (const auto& sentence :
       {program.step ? nothing_to_change_sentence(program) : gaps_sentence(program), overhead_sentence(program)})
    text += sentence ? " " + markdown_text(*sentence) : "";
  return text + "\n\n";
}

std::string line_table(const ProgramSummary& program, bool verbose) {
  std::vector<Cells> rows;
  for (const ProgramLine& line : ranked_lines(program, verbose ? std::nullopt : std::optional(kTopLines))) {
    rows.push_back({percent_text(share_of_lines(line, program)), markdown_code(place_label(line.file, line.line)),
                    markdown_code(shortened(line.module.value_or(""), kCellWidth)), time_text(line.ranked_us()),
                    or_dash(line.floor_us, time_text), name_of(line.verdict),
                    markdown_code(shortened(line.source.value_or(""), kCellWidth))});
  }
  return markdown_table(concat("| time | line | module | ", program.step ? "a step" : "in all",
                               " | floor | bound by | |\n| ---: | --- | --- | ---: | ---: | --- | --- |\n"),
                        rows, verbose);
}

std::string scope_table(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels, bool verbose) {
  std::vector<Cells> rows;
  for (const ScopeRow& scope : scope_rows(program, kernels, verbose ? program.scopes.size() : kUsualScopes)) {
    rows.push_back({percent_text(scope.share), markdown_code(verbose ? scope.name : shortened(scope.name, kCellWidth)),
                    time_text(scope.total_us), scope.verdict_text.empty() ? "-" : scope.verdict_text});
  }
  const std::size_t more = program.scopes.size() - rows.size();
  return markdown_table("| time | range | in kernels | mostly |\n| ---: | --- | ---: | --- |\n", rows, verbose) +
         (more > 0 ? concat("And ", more, " more; `-v` lists all.\n\n") : "");
}

std::string top_kernel_tables(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                              bool verbose) {
  std::vector<KernelRow> top = kernel_rows(program, kernels, kCellWidth);
  if (!verbose) top.resize(std::min(top.size(), kTopKernels));
  std::vector<Cells> rows;
  std::vector<Cells> lines;
  std::vector<Cells> experiments;
  for (const KernelRow& row : top) {
    const Observation& observation = row.kernel->observation;
    const std::string name = markdown_code(row.title());
    rows.push_back({percent_text(row.share), name, or_dash(row.launch_count, count_text),
                    or_dash(row.kernel->compared_time_us(), time_text), verdict_label(*row.kernel), row.basis,
                    markdown_code(shortened(row.scope, kCellWidth))});
    for (const LineRow& line : line_rows(observation)) {
      lines.push_back({name, percent_text(line.share), markdown_code(line.place), markdown_text(line.reason),
                       markdown_code(line.source)});
    }
    if (!observation.experiments.empty()) experiments.push_back({name, experiments_text(observation)});
  }
  return markdown_table(
             "| time | kernel | launches | each | verdict | basis | range |\n"
             "| ---: | --- | ---: | ---: | --- | --- | --- |\n",
             rows, verbose) +
         markdown_table("| kernel | samples | line | mostly | |\n| --- | ---: | --- | --- | --- |\n", lines, verbose) +
         markdown_table("| kernel | measured |\n| --- | --- |\n", experiments, verbose);
}

std::string program_finding_table(const ProgramSummary& program, bool verbose) {
  std::vector<Cells> rows;
  for (const Finding& finding : program.findings) {
    const std::string place =
        finding.blamed ? markdown_code(place_label(finding.blamed->file, finding.blamed->line)) + " " : "";
    rows.push_back({or_dash(finding.speedup, speedup_text), place + markdown_text(finding.message)});
  }
  return markdown_table("| predicted gain | for the whole program |\n| ---: | --- |\n", rows, verbose);
}

}  // namespace

std::string markdown_programs(const Report& report, bool verbose) {
  // Past this, one more section and the long tables might not fit in a comment.
  constexpr std::size_t enough_bytes = 4000;
  const auto by_run = report.kernels_by_run();
  std::string text;
  std::int64_t left_out = 0;
  for (std::size_t index = 0; index < by_run.size(); ++index) {
    const Run& run = report.runs[index];
    if (!run.program) continue;
    if (!verbose && text.size() > enough_bytes) {
      ++left_out;
      continue;
    }
    text += concat(
        program_heading(run), line_table(*run.program, verbose), scope_table(*run.program, by_run[index], verbose),
        top_kernel_tables(*run.program, by_run[index], verbose), program_finding_table(*run.program, verbose));
  }
  return left_out > 0 ? concat(text, "And ", plural(left_out, "more run"), "; `-v` lists all.\n\n") : text;
}

}  // namespace warpbound

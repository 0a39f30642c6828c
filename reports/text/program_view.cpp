#include <algorithm>
#include <set>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "reports/labels.hpp"
#include "reports/program_labels.hpp"
#include "reports/text/text_report.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kRankedNameWidth = 52;

std::string process_label(const Run& run) {
  if (run.calls) return concat("for each of ", plural(*run.calls, "call"));
  return concat(run.rank ? concat("rank ", *run.rank, " ") : "", run.host ? concat("on ", *run.host, " ") : "",
                run.program && run.program->process ? concat("(process ", *run.program->process, ")") : "");
}

std::string transfers_sentence(const Transfers& copies) {
  constexpr auto places = enum_table<CopyDirection, std::string_view>({{CopyDirection::to_device, "To the GPU"},
                                                                       {CopyDirection::to_host, "To the host"},
                                                                       {CopyDirection::on_device, "Between GPUs"}});
  constexpr auto kinds =
      enum_table<CopyKind, std::string_view>({{CopyKind::plain, ""},
                                              {CopyKind::pinned, ", pinned"},
                                              {CopyKind::managed, ", managed memory"},
                                              {CopyKind::prefetch, ", prefetched managed memory"},
                                              {CopyKind::migration, ", migrations of managed memory"}});
  // A kernel waits for a migration, which is therefore not hidden behind it.
  return concat(places[copies.direction], copies.pageable ? ", pageable" : kinds[copies.kind], ": ",
                bytes_text(copies.bytes), " in ", plural(copies.count, "transfer"), ", ", time_text(copies.time_us),
                ", ", percent_text(copies.overlapped_us / copies.time_us),
                copies.kind == CopyKind::migration ? " of it during kernels." : " of it behind kernels.");
}

void write_shares(Page& page, const ProgramSummary& program) {
  std::vector<Row> rows;
  for (const Verdict verdict : {Verdict::bandwidth, Verdict::compute, Verdict::latency, Verdict::unknown}) {
    const double share = program.time_shares[verdict];
    if (share > 0)
      rows.push_back({verdict_label({.verdict = verdict}), bar(share), percent_text(share), "of the kernel time"});
  }
  if (program.step && program.step->time_us > 0) {
    const double share = std::min(1.0, program.step->idle_time_us / program.step->time_us);
    rows.push_back({"GPU idle", bar(share), percent_text(share), "of a step"});
  } else if (program.idle_time_us && program.span_us > 0.0) {
    const double share = *program.idle_time_us / *program.span_us;
    rows.push_back({"GPU idle", bar(share), percent_text(share),
                    concat("of the ", time_text(*program.span_us), " from first work to last")});
  }
  page.table(rows, "llrl");
}

void write_whole_run(Page& page, const ProgramSummary& program) {
  for (const Transfers& copies : program.transfers) {
    const bool is_shown = copies.direction != CopyDirection::on_device || copies.kind == CopyKind::migration;
    if (is_shown && copies.time_us > 0) page.paragraph(transfers_sentence(copies));
  }
  if (const auto gaps = gaps_sentence(program)) page.paragraph(*gaps);
  if (program.tiny_launch_count > 0)
    page.paragraph(concat(count_text(program.tiny_launch_count), " of the launches are tiny (under 10 us)."));
}

void write_python_lines(Page& page, const ProgramSummary& program, bool verbose) {
  constexpr std::size_t source_width = 56, module_width = 28;
  const std::vector<ProgramLine> lines = ranked_lines(program, verbose ? std::nullopt : std::optional(kTopLines));
  if (lines.empty()) return;
  std::vector<Row> rows;
  std::set<std::string> quoted;
  for (const ProgramLine& line : lines) {
    const std::string place = place_label(line.file, line.line);
    rows.push_back({percent_text(share_of_lines(line, program)),
                    {place, Ink::bold},
                    shortened(line.module.value_or(""), module_width),
                    time_text(line.ranked_us()),
                    or_dash(line.floor_us, time_text),
                    line.verdict != Verdict::unknown ? name_of(line.verdict) : "-",
                    {quoted.insert(place).second ? shortened(line.source.value_or(""), source_width) : "", Ink::dim}});
  }
  const bool has_modules = std::ranges::any_of(lines, [](const ProgramLine& line) { return line.module.has_value(); });
  page.table({"time", "line", has_modules ? "module" : "", program.step ? "a step" : "in all", "floor", "bound by", ""},
             rows, "rllrrll");
  if (const std::size_t more = ranked_lines(program, std::nullopt).size() - lines.size(); more > 0)
    page.line({{concat("  and ", more, " more; -v shows all."), Ink::dim}});
}

void write_changes(Page& page, const ProgramSummary& program) {
  for (const Finding& finding : program.findings) write_program_finding(page, finding);
  if (const auto sentence = nothing_to_change_sentence(program)) page.paragraph(*sentence);
}

void write_scopes(Page& page, const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                  bool verbose) {
  if (program.scopes.empty()) return;
  std::vector<Row> rows;
  for (const ScopeRow& scope : scope_rows(program, kernels, verbose ? program.scopes.size() : kUsualScopes)) {
    rows.push_back({percent_text(scope.share),
                    {verbose ? scope.name : shortened(scope.name, kRankedNameWidth), Ink::bold},
                    time_text(scope.total_us),
                    scope.verdict_text});
  }
  const bool judged = std::any_of(rows.begin(), rows.end(), [](const Row& row) { return !row.back().text.empty(); });
  page.table({"time", "range", "in kernels", judged ? "mostly" : ""}, rows, "rlrl");
  if (program.scopes.size() > rows.size())
    page.line({{concat("  and ", program.scopes.size() - rows.size(), " more; -v shows all."), Ink::dim}});
}

void write_top_kernels(Page& page, const std::vector<KernelRow>& top, std::size_t kernel_count, bool has_step) {
  constexpr std::size_t scope_width = 24;
  std::vector<Row> rows;
  for (const KernelRow& row : top) {
    rows.push_back({percent_text(row.share),
                    {row.title(), Ink::bold},
                    or_dash(row.launch_count, count_text),
                    or_dash(row.kernel->compared_time_us(), time_text),
                    or_dash(row.kernel->assessment.occupancy.theoretical, percent_text),
                    verdict_span(*row.kernel),
                    {row.basis, Ink::dim},
                    {shortened(row.scope, scope_width), Ink::dim}});
  }
  const bool scoped = std::any_of(top.begin(), top.end(), [](const KernelRow& row) { return !row.scope.empty(); });
  page.table({"time", "kernel", has_step ? "a step" : "launches", "each", "occupancy", "verdict", "basis",
              scoped ? "range" : ""},
             rows, "rlrrrlll");
  if (kernel_count > top.size())
    page.line({{concat("  and ", kernel_count - top.size(), " more; -v shows all in full."), Ink::dim}});
}

void write_lines_and_experiments(Page& page, const KernelRow& row) {
  const Observation& observation = row.kernel->observation;
  std::vector<Row> lines;
  for (LineRow& line : line_rows(observation))
    lines.push_back({"", percent_text(line.share), line.place, line.reason, {line.source, Ink::dim}});
  if (lines.empty() && observation.experiments.empty()) return;
  page.gap();
  page.line({"  ", {row.title(), Ink::bold}});
  if (!observation.experiments.empty()) page.paragraph(experiments_text(observation), {"  Measured  ", Ink::dim});
  if (!lines.empty()) lines.front().front() = {"  Stalls  ", Ink::dim};
  page.table(lines, "lrlll");
}

// The line that most of the kernel's limit is charged to.
std::optional<Row> busiest_line(const KernelReport& kernel) {
  constexpr std::size_t text_width = 70;
  const Simulation& simulation = *kernel.observation.simulation;
  const bool computes = kernel.assessment.bottleneck.verdict == Verdict::compute;
  const SimulatedLine* waiting = computes ? nullptr : simulation.costliest(LineCost::memory_wait);
  const SimulatedLine* line = waiting != nullptr ? waiting : simulation.costliest(LineCost::instructions);
  if (line == nullptr) return std::nullopt;
  return Row{{waiting != nullptr ? "  Waits most" : "  Works most", Ink::dim},
             place_label(line->file, line->line),
             {shortened(trim(line->source.value_or("")), text_width), Ink::dim}};
}

// A program's copies may take so long that it gains little from any kernel. Its author still wants the kernel's cure.
const Finding* unlisted_change(const ProgramSummary& program, const KernelReport& kernel) {
  const std::vector<Finding>& findings = kernel.assessment.findings;
  const auto first = std::ranges::find_if(findings, [](const Finding& finding) { return finding.speedup.has_value(); });
  const bool is_listed = std::ranges::count(program.findings, kernel_label(kernel.observation), &Finding::kernel) > 0;
  return first != findings.end() && !is_listed ? &*first : nullptr;
}

void write_simulated(Page& page, const ProgramSummary& program, const KernelRow& row) {
  constexpr double worth_a_line = 0.05;
  const Observation& observation = row.kernel->observation;
  if (!observation.simulation || observation.error) return;
  const std::optional<Row> line = row.share >= worth_a_line ? busiest_line(*row.kernel) : std::nullopt;
  const std::vector<std::string>& gaps = observation.simulation->gaps;
  if (!line && gaps.empty()) return;
  page.gap();
  const auto floor = floor_label(*row.kernel);
  page.line({"  ",
             {row.title(), Ink::bold},
             floor ? "   " + *floor : "",
             {gaps.empty() ? "" : "   low confidence", Ink::yellow}});
  if (line) page.table({*line}, "lll");
  if (const Finding* change = line ? unlisted_change(program, *row.kernel) : nullptr) {
    page.paragraph(concat(speedup_text(change->speedup.value_or(1)), " for this kernel: ", change->message),
                   {"  Change      ", Ink::dim});
  }
  for (const std::string& gap : gaps) page.paragraph(gap, {"  check  ", Ink::yellow});
}

}  // namespace

void write_program_finding(Page& page, const Finding& finding) {
  const Span lead{or_dash(finding.speedup, speedup_text) + "  ", Ink::green};
  if (!finding.blamed || finding.kernel) return write_finding(page, finding, lead);
  page.line({"  ",
             lead,
             {place_label(finding.blamed->file, finding.blamed->line), Ink::bold},
             "   ",
             {finding.blamed->source.value_or(""), Ink::dim}});
  page.paragraph(finding.message, std::string(lead.text.size(), ' '));
}

void write_program(Page& page, const Run& run, const std::vector<const KernelReport*>& kernels, bool verbose) {
  const ProgramSummary& program = *run.program;
  page.line({{run.input.value_or("program"), Ink::bold},
             concat("   ", program.step ? step_label(*program.step) : kernel_time_label(program), "   "),
             {process_label(run), Ink::dim}});
  if (program.step)
    page.paragraph(concat(step_sentence(*program.step), " The whole run has ", kernel_time_label(program), "."));
  page.gap();
  write_python_lines(page, program, verbose);
  page.gap();
  if (!program.lines.empty()) write_changes(page, program);
  page.gap();
  write_shares(page, program);
  page.gap();
  if (!program.step || verbose) write_whole_run(page, program);
  page.gap();
  write_scopes(page, program, kernels, verbose);
  page.gap();
  // The column of ranges takes its room from the names.
  constexpr std::size_t name_width_beside_ranges = 40;
  std::vector<KernelRow> top =
      kernel_rows(program, kernels, program.scopes.empty() ? kRankedNameWidth : name_width_beside_ranges);
  if (program.step) std::erase_if(top, [](const KernelRow& row) { return !row.kernel->observation.step; });
  top.resize(std::min(top.size(), kTopKernels));
  write_top_kernels(page, top, kernels.size(), program.step.has_value());
  if (!verbose) {
    for (const KernelRow& row : top) write_lines_and_experiments(page, row);
    for (const KernelRow& row : top) write_simulated(page, program, row);
  }
  page.gap();
  if (program.lines.empty()) write_changes(page, program);
  if (const auto overhead = overhead_sentence(program)) {
    page.gap();
    page.paragraph(*overhead);
  }
}

}  // namespace warpbound

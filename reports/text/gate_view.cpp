#include <map>
#include <utility>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "reports/gate_labels.hpp"
#include "reports/job_labels.hpp"
#include "reports/joined_rows.hpp"
#include "reports/text/text_report.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostRanksShownApart = 4;

// Returns the ranks to append to a row's message, since a kernel's name does not tell its rank.
std::string other_ranks_text(int ranks, std::optional<int> kernel, const Report& report,
                             const std::optional<JoinedRanks>& joined) {
  if (ranks == 1) return "";
  return concat(" (", kernel ? rank_label(joined->job.rank_of(report.kernels[*kernel].run)) + ", " : "", "and ",
                count_text(ranks - 1), " more like it in other processes: -v)");
}

}  // namespace

// Messages are not wrapped, so that a search of a CI log finds them whole.
void write_gate(Page& page, const Report& report, const std::optional<JoinedRanks>& joined, bool verbose) {
  constexpr auto inks = enum_table<Ruling, Ink>(
      {{Ruling::failed, Ink::red}, {Ruling::undecided, Ink::yellow}, {Ruling::exempt, Ink::dim}});
  constexpr int usual_repeats = 5;
  const Gate& gate = *report.gate;
  page.gap();
  page.line({{gate_headline(report), gate.passed ? Ink::green : Ink::red}});
  page.gap();
  struct Repeats {
    int shown = 0;
    int left_out = 0;
  };
  std::map<std::pair<std::string, std::string>, Repeats> undecided;  // A missing figure is missing for every kernel.
  std::vector<Row> rows;
  for (const auto& [violation, ranks] : joined_rows(gate.violations, report, joined, kMostRanksShownApart)) {
    if (violation->ruling == Ruling::undecided && !verbose) {
      Repeats& repeats = undecided[{rule_label(*violation), violation->message}];
      if (repeats.shown == usual_repeats) {
        repeats.left_out += ranks;
        continue;
      }
      ++repeats.shown;
    }
    rows.push_back({{name_of(violation->ruling), inks[violation->ruling]},
                    {subject_label(report, *violation), Ink::bold},
                    {rule_label(*violation), Ink::dim},
                    violation_label(*violation) + other_ranks_text(ranks, violation->kernel, report, joined)});
  }
  for (const auto& [cause, repeats] : undecided) {
    if (repeats.left_out == 0) continue;
    rows.push_back({{name_of(Ruling::undecided), Ink::yellow},
                    concat(count_text(repeats.left_out), " more (-v)"),
                    {cause.first, Ink::dim},
                    cause.second});
  }
  page.table(rows, "llll");
  page.gap();
  std::vector<std::string> rules;
  for (const Rule rule : gate.rules) rules.push_back(name_of(rule));
  if (!rules.empty()) page.paragraph(join(rules, ", "), {"Applied: ", Ink::dim});
  for (const std::string& note : gate.notes) page.paragraph(note);
}

void write_comparison(Page& page, const Report& report, const std::optional<JoinedRanks>& joined) {
  constexpr auto inks = enum_table<ChangeKind, Ink>({{ChangeKind::worse, Ink::red},
                                                     {ChangeKind::better, Ink::green},
                                                     {ChangeKind::changed, Ink::plain},
                                                     {ChangeKind::added, Ink::blue},
                                                     {ChangeKind::removed, Ink::dim}});
  page.gap();
  page.line({{comparison_headline(*report.comparison), Ink::bold}});
  page.gap();
  std::vector<Row> times, kernels;
  for (const auto& [change, ranks] :
       joined_rows(report.comparison->program_changes, report, joined, kMostRanksShownApart)) {
    times.push_back({{name_of(change->kind), inks[change->kind]},
                     {subject_label(report, change->part), Ink::bold},
                     change->summary + other_ranks_text(ranks, std::nullopt, report, joined)});
  }
  for (const auto& [change, ranks] : joined_rows(report.comparison->changes, report, joined, kMostRanksShownApart)) {
    const bool at_a_price = change->kind == ChangeKind::better && change->new_spills;
    kernels.push_back({{name_of(change->kind), at_a_price ? Ink::yellow : inks[change->kind]},
                       {subject_label(report, *change), Ink::bold},
                       change->summary + other_ranks_text(ranks, change->kernel, report, joined)});
  }
  page.table(times, "lll");
  page.gap();
  page.table(kernels, "lll");
  if (report.gate) return;  // The gate has already ruled on each of these notes.
  page.gap();
  for (const std::string& note : report.comparison->notes) page.paragraph(note);
}

}  // namespace warpbound

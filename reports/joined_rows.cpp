#include "reports/joined_rows.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "models/base/strings.hpp"
#include "reports/gate_labels.hpp"

namespace warpbound {
namespace {

struct RowSubject {
  std::string topic;  // equal in the rows that are joined; empty in one that never is
  double time_us = 0;
};

struct RowSubjects {
  const Report& full;
  const JoinedRanks& joined;

  [[nodiscard]] RowSubject of_kernel(int kernel, const std::string& outcome) const {
    if (!is_of_job(kernel, joined)) return {};
    return {concat(outcome, " kernel ", joined.kernel_of[kernel]),
            full.kernels[kernel].observation.time_us.value_or(0)};
  }

  [[nodiscard]] RowSubject of_program(const ProgramPart& part, const std::string& outcome) const {
    const bool has_program = part.run >= 0 && part.run < std::ssize(full.runs) && full.runs[part.run].program;
    return {concat(outcome, " ", name_of(part.figure), " ", part.scope.value_or("")),
            has_program ? full.runs[part.run].program->kernel_time_us : 0};
  }

  [[nodiscard]] RowSubject of(const Violation& violation) const {
    // The figures in a message differ from rank to rank, but the reasons for being undecided are worth keeping apart.
    const bool by_message = violation.ruling == Ruling::undecided || (!violation.program && !violation.kernel);
    const std::string outcome =
        concat(name_of(violation.ruling), " ", rule_label(violation), " ", by_message ? violation.message : "");
    if (violation.program) return of_program(*violation.program, outcome);
    return violation.kernel ? of_kernel(*violation.kernel, outcome) : RowSubject{outcome};
  }

  [[nodiscard]] RowSubject of(const ProgramChange& change) const {
    return of_program(change.part, name_of(change.kind));
  }

  [[nodiscard]] RowSubject of(const Change& change) const {
    if (change.kernel)
      return of_kernel(*change.kernel, concat(name_of(change.kind), change.new_spills ? " spills" : ""));
    // Only a key's last # numbers the ranks; a lambda's name has one too.
    const std::string key = change.baseline_key.value_or("");
    const std::size_t mark = key.find_last_not_of("0123456789");
    return {"removed " + (mark != std::string::npos && key[mark] == '#' ? key.substr(0, mark) : key)};
  }
};

}  // namespace

bool is_of_job(int kernel, const JoinedRanks& joined) {
  return joined.kernel_of.at(kernel) < std::ssize(joined.job.kernels);
}

template <class Row>
std::vector<JoinedRow<Row>> joined_rows(const std::vector<Row>& rows, const Report& full,
                                        const std::optional<JoinedRanks>& joined, std::size_t most_apart) {
  std::vector<JoinedRow<Row>> shown;
  std::vector<double> times_us;
  std::map<std::string, std::vector<std::size_t>> alike;
  for (const Row& row : rows) {
    const RowSubject subject = joined ? RowSubjects{full, *joined}.of(row) : RowSubject{};
    if (!subject.topic.empty()) alike[subject.topic].push_back(shown.size());
    shown.push_back({&row});
    times_us.push_back(subject.time_us);
  }
  for (const auto& [topic, members] : alike) {
    if (members.size() <= most_apart) continue;
    const auto is_faster = [&](std::size_t a, std::size_t b) { return times_us[a] < times_us[b]; };
    for (const std::size_t member : members) shown[member].ranks = 0;
    shown[members.front()] = {&rows[*std::max_element(members.begin(), members.end(), is_faster)],
                              static_cast<int>(members.size())};
  }
  std::erase_if(shown, [](const JoinedRow<Row>& each) { return each.ranks == 0; });
  return shown;
}

template std::vector<JoinedRow<Violation>> joined_rows(const std::vector<Violation>&, const Report&,
                                                       const std::optional<JoinedRanks>&, std::size_t);
template std::vector<JoinedRow<Change>> joined_rows(const std::vector<Change>&, const Report&,
                                                    const std::optional<JoinedRanks>&, std::size_t);
template std::vector<JoinedRow<ProgramChange>> joined_rows(const std::vector<ProgramChange>&, const Report&,
                                                           const std::optional<JoinedRanks>&, std::size_t);

}  // namespace warpbound

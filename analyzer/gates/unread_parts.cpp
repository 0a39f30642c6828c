#include "analyzer/gates/unread_parts.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// A part is "FILE: why". The pattern may leave out the file's folders.
bool names_file_of(const std::string& pattern, const std::string& part) {
  constexpr std::string_view prefix = "input:";
  if (!pattern.starts_with(prefix)) return false;
  const std::string path = part.substr(0, part.find(": "));
  const std::string wanted = pattern.substr(prefix.size());
  return fnmatch(wanted.c_str(), path.c_str(), 0) == 0 ||
         fnmatch(wanted.c_str(), path.substr(path.rfind('/') + 1).c_str(), 0) == 0;
}

void add_parts(const Report& report, std::string_view side, const Policy& policy, std::vector<Violation>& violations) {
  for (const Run& run : report.runs) {
    for (const std::string& part : run.unread) {
      Violation violation{.ruling = Ruling::undecided, .message = concat(side, part), .unread = true};
      for (const Policy::Exemption& exemption : policy.exemptions) {
        const std::vector<std::string>& patterns = exemption.selector.kernels;
        if (std::none_of(patterns.begin(), patterns.end(), [&](const auto& each) { return names_file_of(each, part); }))
          continue;
        violation.ruling = Ruling::exempt;
        violation.reason = exemption.reason;
      }
      violations.push_back(std::move(violation));
    }
  }
}

}  // namespace

std::vector<Violation> unread_parts(const Report& report, const Report* baseline, const Policy& policy) {
  std::vector<Violation> violations;
  add_parts(report, "", policy, violations);
  if (baseline != nullptr) add_parts(*baseline, "in the baseline, ", policy, violations);
  return violations;
}

bool matches_an_unread_part(const std::string& pattern, const Report& report) {
  return std::any_of(report.runs.begin(), report.runs.end(), [&](const Run& run) {
    return std::any_of(run.unread.begin(), run.unread.end(),
                       [&](const std::string& part) { return names_file_of(pattern, part); });
  });
}

}  // namespace warpbound

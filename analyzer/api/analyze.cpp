#include <algorithm>

#include "analyzer/api/requests.hpp"

namespace warpbound {

Answer rejecting_impossible(Outcome outcome) {
  Answer made{std::move(outcome.report), std::move(outcome.failure)};
  const auto is_impossible = [](const KernelReport& kernel) { return !kernel.assessment.occupancy.problems.empty(); };
  if (std::ranges::any_of(made.report.kernels, is_impossible)) made.shown_failure = Failure::rejected;
  return made;
}

Answer answer(const AnalyzeRequest& request) {
  if (!request.input && request.launch.empty())
    throw InputError("analyze needs a file, or a launch described by flags; see analyze --help");
  with_settings({}, request.launch);  // A bad setting is reported before a bad file.
  if (request.input && request.launch.empty()) {
    const Input input = recognise(*request.input);
    if (!input.holds_code()) return rejecting_impossible(analyze_file(input, request.options));
  }
  return rejecting_impossible(
      analyze_chosen(launches_from(request.input, request.options.only, request.launch), request.options));
}

}  // namespace warpbound

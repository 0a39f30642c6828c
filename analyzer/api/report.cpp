#include "analyzer/api/requests.hpp"
#include "models/summaries/joined_ranks.hpp"
#include "reports/json/saved_reports.hpp"
#include "support/parallel_for.hpp"

namespace warpbound {

Answer answer(const ReportRequest& request) {
  if (request.paths.empty()) throw InputError("report needs a saved report, as -o FILE.json writes it");
  std::vector<Report> parts(request.paths.size());
  parallel_for(parts.size(), [&](std::size_t index) { parts[index] = load_report(request.paths[index]); });
  Report report = merge_reports(std::move(parts));
  return {request.ranks.empty() ? std::move(report) : only_ranks(std::move(report), request.ranks)};
}

}  // namespace warpbound

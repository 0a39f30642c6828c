#include "analyzer/api/requests.hpp"
#include "analyzer/gates/comparison.hpp"
#include "analyzer/gates/pairing.hpp"

namespace warpbound {

Answer answer(const DiffRequest& request) {
  const Report baseline = read_baseline(request.before, request.options);
  auto [report, error] = read_inputs({request.after}, request.options);
  report.comparison = compare(baseline, report, pair_kernels(baseline, report));
  // To a comparison, an impossible launch is a change and not a failure.
  if (error && error->failure() == Failure::rejected) error.reset();
  return {std::move(report), std::move(error)};
}

}  // namespace warpbound

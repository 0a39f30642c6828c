#include "analyzer/api/workflows/diff.hpp"

#include "analyzer/gates/comparison.hpp"
#include "analyzer/gates/pairing.hpp"

namespace warpbound {

Outcome diff(const Report& baseline, Outcome outcome) {
  outcome.report.comparison = compare(baseline, outcome.report, pair_kernels(baseline, outcome.report));
  if (outcome.failure && outcome.failure->failure() == Failure::rejected) outcome.failure.reset();
  return outcome;
}

}  // namespace warpbound

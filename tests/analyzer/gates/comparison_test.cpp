#include <gtest/gtest.h>

#include "analyzer/gates/comparison.hpp"
#include "analyzer/gates/pairing.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

Comparison compared(const std::vector<Observation>& before, const std::vector<Observation>& after) {
  const Report baseline = sample::report_of(before);
  const Report report = sample::report_of(after);
  return compare(baseline, report, pair_kernels(baseline, report));
}

TEST(Comparisons, ListTheWorstFirstWithCauseAndEffect) {
  using sample::built;
  const Comparison comparison =
      compared({built("gone"), built("same"), built("idle", 30), built("up", 72), built("down", 64)},
               {built("new"), built("same"), built("idle", 31), built("up", 64), built("down", 72)});
  std::vector<std::string> kinds;
  for (const Change& change : comparison.changes) kinds.push_back(name_of(change.kind));
  EXPECT_EQ(kinds, (std::vector<std::string>{"worse", "better", "changed", "added", "removed"}));
  EXPECT_EQ(comparison.unchanged, 1);
  EXPECT_EQ(comparison.changes.at(0).summary, "registers 64 to 72: 4 blocks to 3");
}

TEST(Comparisons, TimeHasTheLastWordOnceItIsBeyondDrift) {
  Observation before = sample::built("k", 64);
  before.time_us = 100;
  Observation after = before;
  after.time_us = 100 * (1 + kRunToRunDrift / 2);
  EXPECT_EQ(compared({before}, {after}).unchanged, 1);
  after.resources.registers = 128;
  after.time_us = 50;
  EXPECT_EQ(compared({before}, {after}).changes.at(0).kind, ChangeKind::better);
}

}  // namespace
}  // namespace warpbound

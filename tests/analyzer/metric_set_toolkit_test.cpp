#include "analyzer/cupti/metric_set.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "models/errors.hpp"

namespace warpbound {
namespace {

class EveryChip : public testing::TestWithParam<std::string> {};

TEST_P(EveryChip, HasEveryMetricOfTheTable) {
  // These count parts that some chips lack.
  const std::set<Counter> optional{Counter::fma_heavy_busy, Counter::stall_warpgroup, Counter::stall_constant};
  const std::vector<Counter> found =
      MetricSet({GetParam()}, counters_of({Tier::essential, Tier::detailed, Tier::instrumented, Tier::rollup}))
          .counters();
  for (const Counter counter : all_of<Counter>()) {
    if (optional.contains(counter) && GetParam() != "GH100") continue;
    EXPECT_EQ(std::count(found.begin(), found.end(), counter), 1) << name_of(counter);
  }
}

TEST_P(EveryChip, NeedsFewPasses) {
  EXPECT_LE(MetricSet({GetParam()}, counters_of({Tier::essential})).passes(), 8U);
  EXPECT_LE(MetricSet({GetParam()}, counters_of({Tier::essential, Tier::detailed})).passes(), 10U);
  EXPECT_EQ(MetricSet({GetParam()}, counters_of({Tier::instrumented})).passes(), 1U);
}

TEST_P(EveryChip, GivesAVerdictsCountersInOnePass) {
  const MetricSet first = single_pass_of({GetParam()}, single_passes().front());
  EXPECT_EQ(first.passes(), 1U);
  const std::vector<Counter> found = first.counters();
  for (const Counter counter :
       {Counter::dram_bytes_read, Counter::dram_bytes_written, Counter::instructions, Counter::l1_data_busy}) {
    EXPECT_EQ(std::count(found.begin(), found.end(), counter), 1) << name_of(counter);
  }
}

TEST(MetricSet, FitsEverySinglePassWholeOnHopper) {
  for (const std::vector<Counter>& pass : single_passes())
    EXPECT_EQ(single_pass_of({"GH100"}, pass).counters().size(), pass.size());
}

TEST(MetricSet, NamesAnUnknownExtraMetric) { EXPECT_THROW(MetricSet({"GH100"}, {}, {"lts__no_such.sum"}), InputError); }

INSTANTIATE_TEST_SUITE_P(On, EveryChip, testing::Values("TU104", "GA100", "GA102", "AD102", "GH100", "GB100", "GB202"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace warpbound

#include <gtest/gtest.h>

#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(CounterValues, TellWhatWasNotCountedFromZero) {
  Counters counters;
  EXPECT_TRUE(counters.empty());
  EXPECT_FALSE(counters.sum({Counter::loads, Counter::cycles}));
  counters[Counter::loads] = 6;
  counters[Counter::cycles] = 0;
  EXPECT_EQ(counters.sum({Counter::loads, Counter::instructions}), 6);
  EXPECT_EQ(counters.largest({Counter::cycles, Counter::instructions}), 0);
  EXPECT_EQ(counters.ratio(Counter::cycles, Counter::loads), 0);
  EXPECT_FALSE(counters.ratio(Counter::loads, Counter::cycles));
}

TEST(CounterValues, TheirSourceGivesTheVerdictsBasis) {
  for (const auto& [source, basis] : {std::pair{CounterSource::counted, Basis::counters},
                                      {CounterSource::sampled, Basis::sampling},
                                      {CounterSource::simulated, Basis::simulation}}) {
    Observation launch = sample::healthy();
    launch.counters.source = source;
    const Bottleneck bottleneck = sample::assessed(launch).bottleneck;
    EXPECT_EQ(bottleneck.basis, basis);
    EXPECT_EQ(bottleneck.limiter, Limiter::dram);
    EXPECT_TRUE(has_counters(basis));
  }
}

}  // namespace
}  // namespace warpbound

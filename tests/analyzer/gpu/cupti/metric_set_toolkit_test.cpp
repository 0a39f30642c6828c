#include "analyzer/gpu/cupti/metric_set.hpp"

#include <cuda.h>
#include <cupti_profiler_host.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/cupti/program_metrics.hpp"
#include "analyzer/gpu/cupti/sample_set.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// From Turing on. Without CUPTI, one chip, so that the tests fail rather than vanish.
std::vector<std::string> chips_that_cupti_knows() {
  CUpti_Profiler_Host_GetSupportedChips_Params request{.structSize =
                                                           CUpti_Profiler_Host_GetSupportedChips_Params_STRUCT_SIZE};
  try {
    WARPBOUND_CUPTI(cuptiProfilerHostGetSupportedChips, &request);
  } catch (const Error&) {
    return {"GH100"};
  }
  std::vector<std::string> chips(request.ppChipNames, request.ppChipNames + request.numChips);
  std::erase_if(chips, [](const std::string& chip) {
    return std::ranges::any_of(std::array{"GM", "GP", "GV", "T1", "T210"},
                               [&](const char* old) { return chip.starts_with(old); });
  });
  return chips;
}

bool holds(const std::vector<Counter>& counters, Counter counter) { return std::ranges::count(counters, counter) > 0; }

bool is_named_in(const std::vector<std::string>& notes, Counter counter) {
  const std::string text = replace_all(join(notes, " "), ".", ",");
  return contains(text, concat(" ", name_of(counter), ","));
}

class EveryChip : public testing::TestWithParam<std::string> {};

TEST_P(EveryChip, CountsEachOfAProgramsCountersOrNamesItAsLeftOut) {
  std::vector<std::string> notes;
  const MetricSet metrics = program_metrics({GetParam()}, false, {}, notes);
  const std::vector<Counter> counted = metrics.counters();
  for (const std::vector<Counter>& pass : single_passes()) {
    const std::vector<Counter> on_chip = MetricSet({GetParam()}, pass).counters();
    for (const Counter counter : pass) {
      if (is_of_optional_part(counter) && !holds(on_chip, counter)) continue;
      EXPECT_NE(holds(counted, counter), is_named_in(notes, counter)) << name_of(counter);
    }
  }
  for (const Counter counter : {Counter::dram_bytes_read, Counter::dram_bytes_written, Counter::instructions,
                                Counter::l1_data_busy, Counter::tensor_busy, Counter::alu_busy})
    EXPECT_TRUE(holds(counted, counter)) << name_of(counter);
  EXPECT_LE(metrics.passes(), single_passes().size() + 2);
}

TEST_P(EveryChip, ReplaysEachCounterOrNamesItAsLeftOut) {
  std::vector<std::string> notes;
  const std::vector<Counter> counted = program_metrics({GetParam()}, true, {}, notes).counters();
  for (const Counter counter : counters_of({Tier::essential, Tier::detailed, Tier::matrix})) {
    if (is_of_optional_part(counter)) continue;
    EXPECT_NE(holds(counted, counter), is_named_in(notes, counter)) << name_of(counter);
  }
  EXPECT_LE(MetricSet({GetParam()}, counters_of({Tier::essential, Tier::detailed})).passes(), 14U);
  EXPECT_EQ(MetricSet({GetParam()}, counters_of({Tier::instrumented})).passes(), 1U);
}

TEST_P(EveryChip, SamplesAllItsMetricsInOnePass) {
  const SampleSet sampled(GetParam());
  EXPECT_EQ(passes_of(sampled.configuration()), 1U);
  for (const Counter counter :
       {Counter::dram_bytes_read, Counter::l1_data_busy, Counter::issue_busy, Counter::fp64_busy}) {
    const bool is_sampled = std::ranges::count(sampled.metrics(), counter, &SampledMetric::counter) > 0;
    EXPECT_NE(is_sampled, is_named_in({sampled.gaps().value_or("")}, counter)) << name_of(counter);
  }
  if (CUDA_VERSION >= 13000) {
    const std::size_t lacking = GetParam() == "GB110" ? 1 : 0;  // It has no FP64 pipe to speak of.
    EXPECT_EQ(sampled.metrics().size() + lacking, sampled_metrics(GetParam()).size());
  }
}

TEST(MetricSet, HopperLacksNothingAndNeedsNoPacking) {
  if (CUDA_VERSION < 13000) GTEST_SKIP() << "this CUPTI cannot count loads in flight";
  std::vector<std::string> notes;
  const MetricSet metrics = program_metrics({"GH100"}, false, {}, notes);
  EXPECT_EQ(metrics.passes(), single_passes().size());
  EXPECT_EQ(notes, std::vector<std::string>{});
  EXPECT_EQ(SampleSet("GH100").gaps(), std::nullopt);
  const std::vector<const char*> names = metrics.names();
  EXPECT_FALSE(contains(join(std::vector<std::string>(names.begin(), names.end()), " "), "_v2"));
}

TEST(MetricSet, BlackwellCountsPackedArithmetic) {
  if (CUDA_VERSION < 13000) GTEST_SKIP() << "this toolkit predates it";
  EXPECT_TRUE(holds(MetricSet({"GB100"}, counters_of({Tier::instrumented})).counters(), Counter::fp32_fma_pairs));
}

TEST(MetricSet, KeepsAUsersMetricsApartAndNamesThoseThatCannotBeCounted) {
  // The first pass has the second of these already; the last two cannot be counted.
  const std::vector<std::string> extra{"lts__t_sectors.sum", "sm__inst_executed.sum", "lts__no_such.sum",
                                       "sm__throughput.avg.pct_of_peak_sustained_elapsed"};
  for (const std::string chip : {"GH100", "GA102"}) {
    std::vector<std::string> usual, notes;
    const std::size_t passes = program_metrics({chip}, false, {}, usual).passes();
    EXPECT_EQ(program_metrics({chip}, false, extra, notes).passes(), passes + 2);
    ASSERT_EQ(notes.size(), usual.size() + 2);
    EXPECT_TRUE(contains(notes[1], "needs --replay"));
  }
}

TEST(MetricSet, NamesAnUnknownExtraMetric) { EXPECT_THROW(MetricSet({"GH100"}, {}, {"lts__no_such.sum"}), InputError); }

INSTANTIATE_TEST_SUITE_P(On, EveryChip, testing::ValuesIn(chips_that_cupti_knows()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace warpbound

#include <gtest/gtest.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <random>

#include "models/base/strings.hpp"
#include "reports/json/format.hpp"
#include "reports/json/parts.hpp"
#include "reports/json/streaming_encoder.hpp"
#include "support/json_text.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

Report saved_and_read(const Report& report) { return read_report(parse_json(report_json(report))); }

template <class Value>
void expect_text_of_tree(const Value& value) {
  std::string streamed;
  append_encoded(streamed, value, 0);
  EXPECT_EQ(streamed + "\n", json_text(encode(value)));
}

TEST(StreamingEncoder, LaysOutListsAsATreeIs) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  expect_text_of_tree(std::vector<double>{});
  expect_text_of_tree(std::vector{1.5, 2.00000001, 1e-9, -3.0, 1e300});
  expect_text_of_tree(std::vector{1.5, nan});
  expect_text_of_tree(std::vector<std::optional<int>>{1, std::nullopt});
  expect_text_of_tree(std::vector<std::vector<double>>{{1, nan}, {2}});
  expect_text_of_tree(std::vector<std::vector<int>>{{1}, {}});
  expect_text_of_tree(std::map<std::string, std::vector<std::string>>{{"a\"\xff", {"\n"}}, {"b", {}}});
  expect_text_of_tree(std::map<std::string, int>{});
}

TEST(StreamingEncoder, RoundsNumbersAsATreeDoes) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    const double size = std::pow(10, std::uniform_real_distribution(-6.0, 17.0)(random));
    expect_text_of_tree(std::vector{size, -size, std::round(size) + 1e-8, std::round(size * 100) / 100});
  }
}

TEST(StreamingEncoder, WritesTheTextOfAReportsTree) {
  const Report report = sample::report_of({sample::healthy(), sample::built("k", 65)});
  Json tree = report_head(report);
  for (const KernelReport& kernel : report.kernels) tree["kernels"].push_back(kernel_json(kernel));
  EXPECT_EQ(report_json(report), json_text(tree));
}

TEST(SavedReports, KeepWhereCountersCameFrom) {
  for (const CounterSource source : all_of<CounterSource>()) {
    Observation launch = sample::healthy();
    launch.counters.source = source;
    const Report report = saved_and_read(sample::report_of({launch}));
    EXPECT_EQ(report.kernels[0].observation.counters.source, source);
    EXPECT_EQ(report.kernels[0].assessment.bottleneck.basis, basis_of(source));
    EXPECT_EQ(contains(report_json(report), "counter_source"), source != CounterSource::counted);
  }
}

TEST(SavedReports, ImpossibleFiguresAreMovedIntoRangeWithANote) {
  Observation launch = sample::built();
  launch.counters[Counter::loads] = -5;
  launch.declared.bytes = 1e308;
  launch.resources.stack_bytes = std::numeric_limits<std::int64_t>::max();
  const Report report = saved_and_read(sample::unassessed_report({launch}));
  const Observation& read = report.kernels[0].observation;
  EXPECT_EQ(read.counters[Counter::loads], 0);
  EXPECT_LT(read.declared.bytes, 1e30);
  EXPECT_LT(read.resources.stack_bytes, *launch.resources.stack_bytes / 2);
  EXPECT_PRED2(contains, report.runs[0].notes.at(0), "bytes, loads, stack_bytes");
}

TEST(SavedReports, FiguresThatMayBeNegativeStay) {
  Observation launch = sample::built("k", 65);
  launch.extra_metrics = {{"difference", -1e200}};
  const Report report = saved_and_read(sample::report_of({launch}));
  EXPECT_EQ(report.kernels[0].observation.extra_metrics, launch.extra_metrics);
  EXPECT_EQ(report.kernels[0].assessment.occupancy.cliffs.at(0).change, -1);
  EXPECT_TRUE(report.runs[0].notes.empty());
}

TEST(SavedReports, AKernelOnNoDeviceOrWithAnEmptyGridIsRefused) {
  EXPECT_THROW(saved_and_read(sample::unassessed_report({sample::launched(0)})), InputError);
  Report report = sample::unassessed_report({sample::built()});
  report.kernels[0].device = 1;
  EXPECT_THROW(saved_and_read(report), InputError);
}

}  // namespace
}  // namespace warpbound

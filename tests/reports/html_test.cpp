#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "models/base/strings.hpp"
#include "reports/html/best_changes.hpp"
#include "reports/html/chart_data.hpp"
#include "reports/html/kernel_titles.hpp"
#include "reports/html/rank_data.hpp"
#include "reports/html/source_listing.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

KernelReport kernel_with_gain(double time_us, double speedup) {
  return {.observation = {{}, {}, Performance{.time_us = time_us}},
          .assessment = {.findings = {{.id = FindingId::occupancy, .speedup = speedup}}}};
}

TEST(HtmlPage, TheBestChangeSavesMostTimeWhateverItsFactor) {
  const KernelReport brief = kernel_with_gain(10, 9);
  const KernelReport lengthy = kernel_with_gain(100, 1.2);
  const KernelReport done = kernel_with_gain(1000, 1);
  EXPECT_EQ(change_that_saves_most({&brief, &lengthy, &done})->kernel, &lengthy);
  EXPECT_FALSE(change_that_saves_most({&done}));
}

TEST(HtmlPage, NamesThatDifferOnlyPastTheCutGetTheWordThatTellsThemApart) {
  const std::string start(90, 'k');
  const Report report = sample::report_of({sample::built(start + "_forward"), sample::built(start + "_backward")});
  const std::vector<KernelRow> rows = titled_rows(report.kernels_by_run().front(), nullptr);
  EXPECT_TRUE(rows[0].title().ends_with("k... [forward]")) << rows[0].title();
  EXPECT_TRUE(rows[1].title().ends_with("k... [backward]")) << rows[1].title();
}

TEST(HtmlPage, KernelsShareOccupancyCurvesOnlyUnderTheSameLaunchBounds) {
  Observation bounded = sample::built("bounded");
  bounded.resources.max_threads = 256;
  const Report report = sample::report_of({sample::built("a"), sample::built("b"), bounded});
  OccupancyCurveSets sets;
  std::vector<std::size_t> places;
  for (const KernelReport& kernel : report.kernels) places.push_back(*sets.index_of(kernel, &sample::gpu()));
  EXPECT_EQ(places, (std::vector<std::size_t>{0, 0, 1}));
  EXPECT_EQ(sets.json()[1]["block_size"].back()[0], 256);
}

TEST(HtmlPage, ALongListingKeepsItsBlamedLineHoweverLight) {
  KernelReport kernel{.assessment = {.findings = {{.id = FindingId::occupancy, .location = "k.cu:1"}}}};
  for (int line = 1; line <= 200; ++line) kernel.observation.lines.push_back({"k.cu", line, line / 1e5});
  const Json lines = source_listing(kernel)["lines"];
  EXPECT_EQ(lines.size(), kMostQuotedLines);
  EXPECT_EQ(lines.front()["findings"], Json::array({0}));
  EXPECT_EQ(lines.back()["line"], 200);
}

TEST(HtmlPage, TheKeysOfAKernelsRanksTakeAFewBytesTogether) {
  Report report;
  for (int rank = 0; rank < 300; ++rank) {
    report.runs.push_back({.rank = rank});
    Observation launch = sample::launched();
    launch.timing.total_us = 10;
    report.kernels.push_back({.key = concat("k@sm_90#2#", 5 + 2 * rank), .run = rank, .observation = launch});
  }
  const JoinedRanks joined = *join_ranks(report);
  const Json ranks = kernel_ranks_json(report, joined.job, joined.job.kernels.front());
  EXPECT_EQ(ranks["stem"], "k@sm_90");
  EXPECT_EQ(ranks["keys"].dump(), R"([[5,2,300,"#2"]])");
  EXPECT_LE(kernels_kept_in_full(report, joined).size(), 2);
}

}  // namespace
}  // namespace warpbound

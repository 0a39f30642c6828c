#include <gtest/gtest.h>

#include <random>

#include "analyzer/inputs/ncu/launch_collector.hpp"
#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/ncu/ncu_shape.hpp"
#include "analyzer/inputs/ncu/text_lines.hpp"
#include "analyzer/inputs/text/locale_numbers.hpp"
#include "tests/fuzz/readers.hpp"

namespace warpbound {
namespace {

TEST(NcuNumbers, SixDigitsAfterAPointDoNotSettleTheLocale) {
  LocaleNumbers german;
  german.learn_from("89.865307");
  german.learn_from("1.980.000");
  EXPECT_EQ(german.read("5.120"), 5120);
  EXPECT_EQ(german.read("89.865307"), 89.865307);

  LocaleNumbers saved_again;  // by a spreadsheet, which drops the zeros of 32.768000
  saved_again.learn_from("89.865307");
  EXPECT_EQ(saved_again.read("32.768"), 32.768);
  saved_again.learn_from_whole("4.096");
  EXPECT_EQ(saved_again.read("32.768"), 32768);
}

TEST(NcuLabels, LeadToMetrics) {
  EXPECT_EQ(metric_of_label("SOL L2: T Tag Requests", "%"), concat("lts__t_tag_requests", kShareOfElapsed));
  EXPECT_EQ(metric_of_label("Stall LG Throttle", "inst"),
            "smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio");
  EXPECT_EQ(metric_of_label("Compute (SM) Throughput (sm__throughput.avg.pct_of", "%"),
            concat("sm__throughput", kShareOfElapsed));
  EXPECT_EQ(metric_of_label("Memory Throughput", "Gbyte/s"), "dram__bytes.sum.per_second");
}

TEST(NcuText, HeadingsOfEveryRelease) {
  const auto recent = launch_heading("f<(int)2>(a, b) (8, 2, 1)x(32, 1, 1), Context 1, Stream 7, Device 3, CC 12.0");
  EXPECT_EQ(join({recent->kernel, recent->grid, recent->block, recent->device, recent->capability}, "|"),
            "f<(int)2>(a, b)|(8, 2, 1)|(32, 1, 1)|3|12.0");
  EXPECT_EQ(launch_heading("f(int, int), 2020-nov.-02 19:24:33, Context 1, Stream 7")->kernel, "f(int, int)");
  const auto summary = launch_heading("f, Block Size 256, Grid Size 32, Device 0, 5 invocations");
  EXPECT_EQ(join({summary->kernel, summary->grid, summary->block, summary->invocations}, "|"), "f|32|256|5");
  EXPECT_FALSE(launch_heading("running on rank 2, Device 0"));
}

TEST(NcuText, RowsPartLabelUnitAndValue) {
  const auto parts = [](std::string_view line, bool is_summary = false) {
    const auto row = metric_row(line, is_summary);
    return concat(row->label, "|", row->unit, "|", row->value);
  };
  EXPECT_EQ(parts("# SMs SM 128"), "# SMs|SM|128");
  EXPECT_EQ(parts("Waves Per SM 16"), "Waves Per SM||16");
  EXPECT_EQ(parts("Memory [%]  %  23,27"), "Memory [%]|%|23,27");
  EXPECT_EQ(parts("Elapsed Cycles  cycle  23 982 976"), "Elapsed Cycles|cycle|23 982 976");
  EXPECT_EQ(parts("Threads thread 1 024,00 8 192,00 4 096,00", true), "Threads|thread|4 096,00");
}

TEST(NcuShapes, TellDimensionsFromGroupedTotals) {
  EXPECT_EQ(grid_of({.grid = "  64,  32,   1"}), (Dim3{64, 32, 1}));
  EXPECT_EQ(grid_of({.grid = "(4,096, 1, 1)"}), (Dim3{4096, 1, 1}));
  EXPECT_EQ(grid_of({.grid = "1,048,576"}), (Dim3{1048576, 1, 1}));
  EXPECT_EQ(grid_of({.grid = "(0, 0, 0)"}), std::nullopt);
}

TEST(NcuShapes, RoundedWavesGiveTheSmsOnlyWhereOneCountFits) {
  const auto sms = [](const std::string& grid, std::string_view waves) {
    LaunchCollector collector;
    collector.note(collector.add({.grid = grid}), *collector.quantity("Waves Per SM", ""), waves, 1);
    return other_factor_of_wave(collector.finish().front(), 6);
  };
  EXPECT_EQ(sms("16384", "59.36"), 46);
  EXPECT_EQ(sms("8", "0.03"), std::nullopt);
}

TEST(NcuExports, AreReadOrRefusedHoweverTheyAreDamaged) {
  std::mt19937 random(1);
  const std::string details = read_bytes(WARPBOUND_TEST_DATA "/imports/details.csv").substr(0, 4000);
  const std::string text =
      "  k (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 9.0\n    Section: S\n    --- --- ---\n"
      "    Duration us 1,250.50\n    DRAM Throughput % 90.40\n    Waves Per SM 0.08\n    # SMs SM 132\n";
  for (const std::string& whole_export : {details.substr(0, details.rfind('\n') + 1), text}) {
    int accepted = 0;
    for (int round = 0; round < 100; ++round) {
      std::string damaged = whole_export;
      for (int change = 0; change < 3; ++change) damaged[random() % damaged.size()] = "0,. \n\"(e-"[random() % 9];
      accepted += parsers::accepts(parsers::ncu, damaged) ? 1 : 0;
    }
    EXPECT_GT(accepted, 0);
  }
}

}  // namespace
}  // namespace warpbound

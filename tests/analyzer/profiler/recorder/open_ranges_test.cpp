#include "analyzer/profiler/recorder/open_ranges.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

using Names = std::vector<std::string>;

TEST(OpenRanges, EachDomainHasAStackOfItsOwn) {
  OpenRanges ranges;
  const int library = 0;
  EXPECT_EQ(ranges.push(nullptr, "step"), 0);
  EXPECT_EQ(ranges.push(&library, "sort"), 0);
  EXPECT_EQ(ranges.pop(nullptr), 0);
  EXPECT_EQ(*ranges.names(), Names{"sort"});
  EXPECT_LT(ranges.pop(nullptr), 0);
}

TEST(OpenRanges, AThreadWithoutRangesWorksForTheOthers) {
  OpenRanges ranges;
  ranges.push(nullptr, "backward");
  std::thread([&] {
    EXPECT_EQ(*ranges.names(), Names{"backward"});
    ranges.push(nullptr, "loader");
    EXPECT_EQ(*ranges.names(), Names{"loader"});
  }).join();
}

TEST(OpenRanges, AStartedRangeLastsUntilItsEnd) {
  OpenRanges ranges;
  const std::uint64_t id = ranges.start("epoch");
  EXPECT_TRUE(ranges.is_open("epoch"));
  ranges.end(id);
  EXPECT_FALSE(ranges.is_open("epoch"));
  EXPECT_EQ(ranges.names(), nullptr);
}

}  // namespace
}  // namespace warpbound

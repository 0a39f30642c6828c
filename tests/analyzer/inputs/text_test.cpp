#include <gtest/gtest.h>

#include "analyzer/inputs/text/plain_line.hpp"
#include "analyzer/inputs/text/unit_scales.hpp"

namespace warpbound {
namespace {

TEST(PlainLines, LoseWhatTerminalsCiAndPagesAdd) {
  EXPECT_EQ(plain_line("\x1b[0KTime \x1b[1;32mName\x1b[0m"), "Time Name");
  EXPECT_EQ(plain_line("\ufeff2025-03-04T10:20:30.1234567Z   12\u00a0k&lt;4&gt;"), "  12 k<4>");
  EXPECT_EQ(plain_line("2025-03-04  12 k\u2026"), "2025-03-04  12 k\u2026");
}

TEST(UnitScales, AreThoseOfEachToolsSpelling) {
  for (const char* unit : {"us", "usec", "usecond", "\u00b5s"}) EXPECT_EQ(nanoseconds_per(unit), 1e3) << unit;
  EXPECT_EQ(nanoseconds_per("s"), 1e9);
  EXPECT_FALSE(nanoseconds_per("ticks"));
  EXPECT_EQ(prefix_scale("mbyte", "byte", 1000), 1e6);
  EXPECT_EQ(prefix_scale("kb", "b", 1024), 1024);
  EXPECT_EQ(prefix_scale("mib", "b", 1000), 1 << 20);
  EXPECT_FALSE(prefix_scale("xbyte", "byte", 1000));
}

}  // namespace
}  // namespace warpbound

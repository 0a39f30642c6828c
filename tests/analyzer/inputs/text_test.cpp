#include <gtest/gtest.h>

#include "analyzer/inputs/text/locale_numbers.hpp"
#include "analyzer/inputs/text/plain_line.hpp"
#include "analyzer/inputs/text/unit_scales.hpp"
#include "models/base/demangle.hpp"
#include "models/base/errors.hpp"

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

TEST(LocaleNumbers, LearnTheDecimalMarkFromTheWholeFile) {
  LocaleNumbers german;
  german.learn_from("89,87");
  EXPECT_EQ(german.read("1.024"), 1024);
  EXPECT_EQ(german.read("1 048 576,5"), 1048576.5);
  LocaleNumbers english;
  english.learn_from("1,048,576");
  EXPECT_EQ(english.read("1.024"), 1.024);
  EXPECT_EQ(english.read("1.5E+06"), 1.5e6);
  english.learn_from("89,87");
  EXPECT_THROW(static_cast<void>(english.read("1.024")), InputError);
}

TEST(KernelNames, ShortenToWhatTellsThemApart) {
  EXPECT_EQ(short_name("void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
                       "std::array<char*, 3ul> >(int, char*)",
                       60),
            "vectorized_elementwise_kernel<CUDAFunctor_add, float>");
  EXPECT_EQ(short_name("void (anonymous namespace)::scale<float, 4>(float*)", 60), "scale<float, 4>");
}

}  // namespace
}  // namespace warpbound

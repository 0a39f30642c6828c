#include <gtest/gtest.h>

#include "analyzer/inputs/text/plain_line.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

TEST(TextLines, ALineOfAnyLengthStopsAtEachKindOfEnd) {
  for (std::size_t length = 0; length < 600; ++length) {
    const std::string line(length, 'x');
    for (const std::string_view end : {"\n", "\r", "\r\n"}) {
      const std::string whole = concat(line, end, line);
      std::string_view rest = whole;
      ASSERT_EQ(take_text_line(rest), line);
      ASSERT_EQ(take_text_line(rest), line);
      ASSERT_EQ(rest, "");
    }
  }
}

TEST(TextLines, LoseWhatTerminalsAndPagesAdd) {
  EXPECT_EQ(plain_line("2025-03-04T10:20:30.1Z \x1b[1mk&lt;int&gt;\x1b[0m\u00a0\u2018sm_90\u2019"), "k<int> 'sm_90'");
}

TEST(TextLines, BytesOfWindows1252AreNotTakenFromUtf8) {
  EXPECT_EQ(plain_line("\xa0\xa0\x91k\x92"), "  'k'");
  EXPECT_EQ(plain_line("voil\u00e0"), "voil\u00e0");  // Its last byte is 0xA0.
}

}  // namespace
}  // namespace warpbound

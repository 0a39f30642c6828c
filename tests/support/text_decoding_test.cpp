#include <gtest/gtest.h>

#include <string>

#include "models/base/errors.hpp"
#include "support/text_decoding.hpp"

namespace warpbound {
namespace {

using namespace std::string_literals;

template <class Unit>
std::string bytes_of(const std::basic_string<Unit>& units, bool big_endian) {
  std::string bytes;
  for (const Unit unit : units) {
    for (std::size_t byte = 0; byte < sizeof(Unit); ++byte)
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - byte : byte)));
  }
  return bytes;
}

class WideText : public testing::TestWithParam<bool> {
 protected:
  static std::string decoded_units(const auto& units, const std::string& more = "") {
    return decode_text(bytes_of(units, GetParam()) + more);
  }
};
INSTANTIATE_TEST_SUITE_P(BigEndian, WideText, testing::Bool());

TEST_P(WideText, IsReadWithAndWithoutItsMark) {
  const std::string text = "größe 核 \U0001F600\r\n";
  EXPECT_EQ(decoded_units(u"\uFEFFgröße 核 \U0001F600\r\n"s), text);
  EXPECT_EQ(decoded_units(u"größe 核 \U0001F600\r\n"s), text);
  EXPECT_EQ(decoded_units(U"\uFEFFgröße 核 \U0001F600\r\n"s), text);
  EXPECT_EQ(decoded_units(U"größe 核 \U0001F600\r\n"s), text);
  EXPECT_EQ(decoded_units(u"\uFEFF\U0001F600"s), "\U0001F600");
}

TEST_P(WideText, OnlyAMarkIsEmpty) {
  EXPECT_EQ(decoded_units(u"\uFEFF"s), "");
  EXPECT_EQ(decoded_units(U"\uFEFF"s), "");
}

TEST_P(WideText, KeepsNulsEvenAtTheEnd) {
  EXPECT_EQ(decoded_units(u"\uFEFFx\0y\0\0"s), "x\0y\0\0"s);
  EXPECT_EQ(decoded_units(U"\uFEFFx\0"s), "x\0"s);
}

TEST_P(WideText, APartOfAUnitAtTheEndIsRefused) {
  EXPECT_THROW(decoded_units(u"\uFEFFxy"s, "z"), InputError);
  EXPECT_THROW(decoded_units(u"\uFEFF"s, "z"), InputError);
  EXPECT_THROW(decoded_units(U"\uFEFFxy"s, "zz"), InputError);
}

TEST_P(WideText, WhatIsNoLetterIsRefused) {
  EXPECT_THROW(decoded_units(u"\uFEFFx\xD83Dy"s), InputError);
  EXPECT_THROW(decoded_units(u"\uFEFFx\xD83D"s), InputError);
  EXPECT_THROW(decoded_units(u"\uFEFFx\xDE00y"s), InputError);
  EXPECT_THROW(decoded_units(U"\uFEFFx\xD83D"s), InputError);
  EXPECT_THROW(decoded_units(U"\uFEFFx\x110000"s), InputError);
}

TEST(NarrowText, LosesOnlyItsMark) {
  for (const std::string& text : {""s, "x"s, "\0x\0"s, "größe"s, "Latin-1 \xF6"s, "text\0with\0NULs\0"s}) {
    EXPECT_EQ(decode_text(text), text);
    EXPECT_EQ(decode_text("\xEF\xBB\xBF" + text), text);
  }
}

}  // namespace
}  // namespace warpbound

#include <gtest/gtest.h>

#include "models/base/demangle.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

TEST(NumberText, KeepsThreeDigitsAndPicksTheUnit) {
  EXPECT_EQ(number_text(44.123), "44.1");
  EXPECT_EQ(number_text(99.96), "100");
  EXPECT_EQ(count_text(-232448), "-232,448");
  EXPECT_EQ(bytes_text(1536), "1.50 KiB");
  EXPECT_EQ(time_text(2e6), "2 s");
  EXPECT_EQ(rate_text(2430, "B"), "2.43 TB/s");
  EXPECT_EQ(percent_text(0.004), "0.4%");
  EXPECT_EQ(size_label({32, 1, 2}), "32x1x2");
}

TEST(NumberText, KnowsPluralsAndOrdinals) {
  EXPECT_EQ(plural(1, "block"), "1 block");
  EXPECT_EQ(plural(0, "block"), "0 blocks");
  EXPECT_EQ(ordinal_text(5), "fifth");
  EXPECT_EQ(ordinal_text(12), "12th");
  EXPECT_EQ(ordinal_text(22), "22nd");
}

TEST(Strings, ShorteningKeepsCharactersWhole) {
  EXPECT_EQ(shortened("größer", 8), "größer");
  EXPECT_EQ(shortened("größer", 6), "gr...");
}

TEST(Strings, SplittingKeepsEmptyPartsAndReplacingDoesNotRescan) {
  EXPECT_EQ(split(",a,", ','), (std::vector<std::string_view>{"", "a", ""}));
  EXPECT_EQ(replace_all("aa", "a", "ab"), "abab");
  EXPECT_EQ(trim(" \r\n"), "");
}

TEST(Strings, ASuggestionIsTheNearChoiceOrElseAll) {
  EXPECT_EQ(suggestion("blcok", {"grid", "block"}), "; did you mean 'block'?");
  EXPECT_EQ(suggestion("zzzzz", {"grid", "block"}), "; the choices are grid, block");
}

TEST(Demangling, TakesANameApart) {
  EXPECT_EQ(demangle("_Z5scalePf"), "scale(float*)");
  EXPECT_EQ(demangle("_Zbroken"), "_Zbroken");
  EXPECT_EQ(function_name("void ns::scale<float>(void (*)(int), int)"), "ns::scale<float>");
  EXPECT_EQ(without_namespaces("ns::scale<ns::pair>"), "scale<ns::pair>");
}

TEST(Demangling, AShortNameKeepsWhatTellsInstancesApart) {
  EXPECT_EQ(short_name("void at::native::kernel<4, at::native::AddFunctor, unsigned int>(int)", 24),
            "kernel<AddFunctor>");
  EXPECT_EQ(short_name("größer", 6), "gr...");
}

}  // namespace
}  // namespace warpbound

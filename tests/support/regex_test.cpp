#include "support/regex.hpp"

#include <gtest/gtest.h>

#include "models/base/errors.hpp"

namespace warpbound {
namespace {

TEST(Regex, GivesEachGroupWithItsPlace) {
  const RegexMatch match = regex_search<R"((x)?(\d+) (\w+))">("Used 32 registers");
  EXPECT_EQ(match[0], "32 registers");
  EXPECT_EQ(match[1], "");
  EXPECT_EQ(match[3], "registers");
  EXPECT_EQ(match.start(2), 5);
  EXPECT_EQ(match.stop(2), 7);
  EXPECT_EQ(regex_search<"(a)(b)(c)(d)(e)">("abcde")[3], "c");
}

TEST(Regex, AnEmptyMatchIsAMatch) {
  EXPECT_TRUE(regex_search<"^a*">(std::string_view()));
  EXPECT_FALSE(regex_search<"^a+">(std::string_view()));
}

TEST(Regex, ABuiltInOneTreatsLineEndsAsOtherBytes) {
  EXPECT_TRUE(regex_matches<"a.b">("a\nb"));
  EXPECT_FALSE(regex_matches<"a$">("a\n"));
}

TEST(Regex, AReplacementMayGrowOrShrinkTheText) {
  EXPECT_EQ(regex_replace<"a(*:long)|b">("abcab", "$*MARK"), "longclong");
  EXPECT_EQ(regex_replace<" +">(" a  b ", ""), "ab");
}

TEST(Regex, OnlyATypedOneHasALimitOnItsSteps) {
  const std::string lines(std::size_t{1} << 24, '\n');
  EXPECT_EQ(regex_search<R"(^(?:\n|x)*+)">(lines).stop(), lines.size());
  const Regex exponential("^(a+)+$", Regex::Source::typed);
  EXPECT_THROW((void)exponential.search(std::string(60, 'a') + "b"), InputError);
}

}  // namespace
}  // namespace warpbound

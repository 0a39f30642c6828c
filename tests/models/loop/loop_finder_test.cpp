#include "models/loop/loop_finder.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace warpbound {
namespace {

std::string times(int count, const std::string& text) {
  std::string all;
  for (int round = 0; round < count; ++round) all += text;
  return all;
}

// Each letter is a kind of launch. Returns the first round and how many there are.
std::pair<std::string, std::size_t> loop_in(const std::string& launches) {
  std::vector<LoopItem> items;
  for (const char letter : launches) items.push_back({static_cast<std::uint64_t>(letter), 1, letter == '!'});
  const std::optional<FoundLoop> loop = find_loop(items);
  if (!loop) return {};
  const FoundLoop::Round first = loop->rounds.front();
  return {launches.substr(first.begin, first.end - first.begin), loop->rounds.size()};
}

using Found = std::pair<std::string, std::size_t>;

TEST(LoopFinder, LeavesOutWhatComesBeforeAndAfter) {
  EXPECT_EQ(loop_in("xyzzy" + times(20, "abcd") + "uv"), Found("abcd", 20));
  EXPECT_EQ(loop_in(times(7, "a")), Found("a", 7));
  EXPECT_EQ(loop_in(times(9, "aabb")), Found("aabb", 9));
}

TEST(LoopFinder, TakesAModelsStepRatherThanItsLayer) {
  const std::string step = "ef" + times(32, "abcd") + "ghi";
  EXPECT_EQ(loop_in(times(5, step)), Found(step, 5));
}

TEST(LoopFinder, TakesTheStepRatherThanTheStretchBetweenTwoLogsOrEpochs) {
  EXPECT_EQ(loop_in(times(6, times(10, "abcdefgh") + "L")), Found("abcdefgh", 60));
  const std::string step = "abcdefghijklmnop";
  EXPECT_EQ(loop_in(times(4, times(200, step) + "ABCDEFGHIJ")), Found(step, 800));
}

TEST(LoopFinder, TheOptimizerEndsAStepHoweverManyBatchesItTakes) {
  const std::string step = times(8, "abcdefgh") + "!";
  EXPECT_EQ(loop_in(times(10, step)), Found(step, 10));
}

TEST(LoopFinder, RoundsMayDifferALittle) {
  std::minstd_rand random(1);
  std::string launches;
  for (int round = 0; round < 50; ++round)
    launches += "abcdefghijklmnopqrs" + times(static_cast<int>(random() % 3), "t");
  EXPECT_GE(loop_in(launches).second, 49);
}

TEST(LoopFinder, FindsNoneInWorkThatDoesNotRepeat) {
  EXPECT_EQ(loop_in(""), Found());
  EXPECT_EQ(loop_in("abcdefgabcdefg"), Found());
}

TEST(LoopFinder, FindsAnyStepAfterAnyStartUp) {
  std::minstd_rand random(2);
  for (int trial = 0; trial < 200; ++trial) {
    std::string startup(random() % 20, ' '), step(random() % 40, ' ');
    for (char& letter : startup) letter = static_cast<char>('A' + random() % 26);
    for (char& letter : step) letter = static_cast<char>('a' + random() % 26);
    step.insert(0, 1, '<').push_back('>');
    const int count = 5 + static_cast<int>(random() % 30);
    EXPECT_EQ(loop_in(startup + times(count, step)), Found(step, count));
  }
}

}  // namespace
}  // namespace warpbound

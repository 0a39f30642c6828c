#include "models/occupancy/ladder.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

TEST(Ladder, KeepsOnlyStepsThatWereCountedToHoldFewerBlocks) {
  const Architecture& arch = architecture_named("sm_90");
  // A driver that ignores the carveout for small paddings.
  const auto count = [](std::int64_t shared_bytes, int) {
    return shared_bytes < 7000 ? 8 : static_cast<int>(32768 / (shared_bytes + 1024));
  };
  std::vector<int> blocks;
  for (const Padding& padding : block_ladder(arch, {.threads = 256}, 8, 8, count))
    blocks.push_back(padding.blocks_per_sm);
  EXPECT_EQ(blocks, (std::vector{4, 2, 1}));
  EXPECT_TRUE(block_ladder(arch, {.threads = 256}, 1, 1, count).empty());
}

}  // namespace
}  // namespace warpbound

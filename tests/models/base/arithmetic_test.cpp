#include <gtest/gtest.h>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

TEST(Arithmetic, RoundsInterpolatesAndBisects) {
  EXPECT_EQ(round_up(256, 128), 256);
  EXPECT_EQ(round_up(257, 128), 384);
  EXPECT_DOUBLE_EQ(quantile({4, 1, 2, 3}, 0.5), 2.5);
  EXPECT_DOUBLE_EQ(quantile({4, 1}, 1), 4);
  EXPECT_NEAR(bisect(0, 10, 40, [](double root) { return root * root > 9; }), 3, 1e-9);
}

}  // namespace
}  // namespace warpbound

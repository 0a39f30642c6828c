#include <gtest/gtest.h>

#include <cstdlib>

namespace warpbound {
namespace {

// The same cases in every run. To search further, set RC_PARAMS, as in "seed=2 max_success=10000".
struct FixedSeed : testing::Environment {
  void SetUp() override { setenv("RC_PARAMS", "seed=1 max_success=150", 0); }
};

[[maybe_unused]] const testing::Environment* const kFixedSeed = testing::AddGlobalTestEnvironment(new FixedSeed);

}  // namespace
}  // namespace warpbound

#include <gtest/gtest.h>

#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(DeviceProfiles, NameTheFigureThatIsNotPositive) {
  DeviceProfile profile = sample::gpu();
  profile.dram.latency_cycles = 0;
  try {
    validate(profile);
    ADD_FAILURE() << "it was accepted";
  } catch (const NotPositive& error) {
    EXPECT_EQ(error.key, "dram.latency_cycles");
  }
}

TEST(DeviceProfiles, FollowFromAttributesAndTellSiblingsApart) {
  DeviceAttributes gpu{.display_name = "NVIDIA H100 80GB HBM3",
                       .capability = 90,
                       .sm_count = 100,
                       .sm_clock_mhz = 1000,
                       .memory_clock_mhz = 2000,
                       .memory_bus_bits = 4000};
  const DeviceProfile profile = profile_from(gpu);
  EXPECT_EQ(profile.dram.peak_gb_per_s, 2000);
  EXPECT_EQ(profile.pipes[Pipe::fp32].peak_gops, 2 * 128 * 100);
  EXPECT_TRUE(describes(profile, gpu));
  gpu.sm_count = 114;
  EXPECT_FALSE(describes(profile, gpu));
}

}  // namespace
}  // namespace warpbound

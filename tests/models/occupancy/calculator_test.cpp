#include <gtest/gtest.h>

#include <fstream>

#include "models/base/errors.hpp"
#include "models/occupancy/cliffs.hpp"

namespace warpbound {
namespace {

TEST(Occupancy, EqualsTheRecordedAnswersOfAnH100sDriver) {
  std::ifstream file(WARPBOUND_TEST_DATA "/h100_driver.csv");
  std::string header;
  std::getline(file, header);
  int rows = 0;
  BlockNeeds needs;
  int carveout = 0;
  int blocks = 0;
  for (char comma = 0;
       file >> needs.threads >> comma >> needs.registers >> comma >> needs.static_shared_bytes >> comma >>
       needs.dynamic_shared_bytes >> comma >> needs.barriers >> comma >> carveout >> comma >> blocks;
       ++rows) {
    needs.carveout_percent = carveout < 0 ? std::nullopt : std::optional(carveout);
    ASSERT_EQ(residency(architecture_named("sm_90"), needs).blocks, blocks) << "row " << rows;
  }
  EXPECT_EQ(rows, 10'660);
}

TEST(Occupancy, CliffsAreTheNearestChanges) {
  for (const Architecture& arch : architectures()) {
    for (const BlockNeeds& needs :
         {BlockNeeds{256, 56}, BlockNeeds{128, 24, 0, 20'000}, BlockNeeds{64, 200, 0, 3000}}) {
      const int blocks = residency(arch, needs).blocks;
      for (const Cliff& cliff : find_cliffs(arch, needs)) {
        const auto blocks_at = [&](std::int64_t value) {
          BlockNeeds changed = needs;
          if (cliff.resource == Resource::registers) changed.registers = static_cast<int>(value);
          if (cliff.resource == Resource::shared_memory) changed.dynamic_shared_bytes = value;
          return residency(arch, changed).blocks;
        };
        EXPECT_EQ(blocks_at(cliff.value), cliff.blocks_per_sm) << arch.name << ": " << cliff.message;
        EXPECT_EQ(blocks_at(cliff.value + (cliff.change < 0 ? 1 : -1)), blocks) << arch.name << ": " << cliff.message;
      }
    }
  }
}

TEST(Architecture, TakesEverySpelling) {
  for (const char* spelling : {"sm_90", "90", "9.0", "sm_90a", "SM90", "compute_90", "H100", "NVIDIA H100 80GB HBM3"}) {
    EXPECT_EQ(architecture_named(spelling).name, "sm_90") << spelling;
  }
  EXPECT_EQ(architecture_named("12.1").name, "sm_121");
  EXPECT_EQ(architecture_named("GeForce RTX 4090").name, "sm_89");
  EXPECT_EQ(architecture_named("RTX A6000").name, "sm_86");
  for (const char* spelling : {"sm_91", "1.00", "", "sm_35", "A1000000"})
    EXPECT_THROW(architecture_named(spelling), InputError) << spelling;
}

}  // namespace
}  // namespace warpbound

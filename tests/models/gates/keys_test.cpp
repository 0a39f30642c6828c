#include <gtest/gtest.h>

#include "models/gates/kernel_identity.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(Keys, HoldNameArchitectureAndParameters) {
  EXPECT_EQ(
      base_key({.name = "_Z5scalePf", .demangled = "scale(float*)", .arch = "sm_90", .parameters = {{"TILE", "8"}}}),
      "scale(float*)@sm_90 TILE=8");
}

TEST(Keys, DoNotDependOnTheBuildFoldersHash) {
  const Observation here{.name = "_INTERNAL_c953a6aa_4_e_cu_6426d4bb::k()"};
  EXPECT_EQ(base_key(here), base_key({.name = "_INTERNAL_0badf00d_4_e_cu_12345678::k()"}));
  EXPECT_EQ(file_tag(here), "e_cu");
}

TEST(Keys, NamesakesAreNumberedByFileNotByOrder) {
  std::vector launches{sample::built(), sample::built()};
  launches[0].origin = "b.cu";
  launches[1].origin = "a.cu";
  const Report report = sample::report_of(launches);
  EXPECT_EQ(report.kernels[0].key, "k@sm_90#2");
  EXPECT_EQ(report.kernels[1].key, "k@sm_90");
}

}  // namespace
}  // namespace warpbound

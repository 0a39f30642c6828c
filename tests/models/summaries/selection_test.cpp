#include <gtest/gtest.h>

#include "models/summaries/inspection.hpp"
#include "models/summaries/selection.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(Selection, TakesABareNameAndRefusesOneThatFitsNothing) {
  auto kernels =
      sample::report_of({sample::built("void ns::scale<float>(float*)"), sample::built("scale_all")}).kernels;
  EXPECT_THROW(select_kernels(kernels, {"scael"}), InputError);
  select_kernels(kernels, {"scale"});
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0].observation.name, "void ns::scale<float>(float*)");
}

TEST(Selection, TheGravestConcernComesFirst) {
  Observation spilling = sample::built();
  spilling.resources.spill_store_bytes = 8;
  auto kernels =
      sample::report_of({sample::built("k", 65), sample::built(), sample::built("k", 300), spilling}).kernels;
  sort_kernels(kernels, KernelOrder::concern);
  std::vector<Concern> concerns(kernels.size());
  std::ranges::transform(kernels, concerns.begin(), gravest_concern);
  EXPECT_EQ(concerns, (std::vector{Concern::cannot_launch, Concern::spills, Concern::near_cliff, Concern::none}));
}

}  // namespace
}  // namespace warpbound

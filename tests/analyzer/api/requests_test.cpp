#include "analyzer/api/requests.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

Answer occupancy_with(const std::string& registers) {
  return answer(OccupancyRequest{with_settings({}, {{"arch", "sm_90"}, {"block", "1024"}, {"registers", registers}})});
}

TEST(Requests, AnImpossibleLaunchIsAnAnswerThatItsReportExplains) {
  EXPECT_EQ(occupancy_with("32").exit_status(), 0);
  const Answer impossible = occupancy_with("255");
  EXPECT_EQ(impossible.shown_failure, Failure::rejected);
  EXPECT_FALSE(impossible.error);
  EXPECT_FALSE(impossible.report.kernels.at(0).assessment.occupancy.problems.empty());
}

TEST(Requests, SettingsReplaceAllArgumentsAndKeepTheRest) {
  const LaunchEntry launch = with_settings({}, {{"block", "64"}, {"args", "int=1"}, {"args", "int=2"}});
  const LaunchEntry changed = with_settings(launch, {{"args", "int=3"}});
  EXPECT_EQ(changed.arguments.value().size(), 1);
  EXPECT_EQ(changed.block, launch.block);
  EXPECT_THROW(with_settings({}, {{"blocks", "64"}}), InputError);
}

}  // namespace
}  // namespace warpbound

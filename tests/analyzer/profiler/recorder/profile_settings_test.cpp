#include "analyzer/profiler/recorder/profile_settings.hpp"

#include <gtest/gtest.h>

#include "models/base/errors.hpp"

namespace warpbound {
namespace {

TEST(ProfileSettings, EveryMixOfFlagsIsRefusedOrReachesTheLibraryUnchanged) {
  int modes = 0;
  for (int bits = 0; bits < 32; ++bits) {
    CounterFlags flags{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0};
    if ((bits & 16) != 0) flags.metrics = {"lts__t_sectors.sum"};
    const bool asks_to_count = bits >= 4;
    if (int{flags.timing_only} + int{flags.sample_only} + int{asks_to_count} > 1) {
      EXPECT_THROW(counter_mode_of(flags), InputError) << bits;
      continue;
    }
    ++modes;
    const ProfileSettings received = read_settings(settings_text({.counters = counter_mode_of(flags)}));
    EXPECT_EQ(received.reads_counters(), !flags.timing_only) << bits;
    EXPECT_EQ(received.counts(), !flags.timing_only && !flags.sample_only) << bits;
    EXPECT_EQ(received.samples(), !flags.timing_only && bits < 8) << bits;
    EXPECT_EQ(received.counts_with_peers(), asks_to_count) << bits;
    EXPECT_EQ(received.replays(), flags.replay) << bits;
    EXPECT_EQ(received.extra_metrics(), flags.metrics) << bits;
  }
  EXPECT_EQ(modes, 10);
}

TEST(ProfileSettings, SourceLinesNeedCounters) {
  EXPECT_THROW(validate({.counters = TimingOnly{}, .lines = true}), InputError);
  EXPECT_NO_THROW(validate({.counters = SampleOnly{}, .lines = true}));
}

}  // namespace
}  // namespace warpbound

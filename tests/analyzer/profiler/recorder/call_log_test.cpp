#include "analyzer/profiler/recorder/call_log.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

TEST(CallLog, AGraphWithoutRecordsDoesNotHoldUpLaterCalls) {
  CallLog log(false);
  log.add({.id = 1, .is_graph = true});
  log.add({.id = 2});
  EXPECT_FALSE(log.are_answered(1));
  log.find(2)->is_answered = true;
  EXPECT_TRUE(log.are_answered(2));
}

TEST(CallLog, GoesOnWhenTheNumbersWrapAround) {
  CallLog log(true);
  log.set_admitting(true, 4'294'967'000);
  log.add({.id = 4'294'967'290});
  log.add({.id = 3});
  EXPECT_EQ(log.last_id(), 3U);
  EXPECT_TRUE(log.is_admitted(3));
}

}  // namespace
}  // namespace warpbound

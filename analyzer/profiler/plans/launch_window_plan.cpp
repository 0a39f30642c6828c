#include "analyzer/profiler/plans/launch_window_plan.hpp"

#include <utility>

namespace warpbound {
namespace {

constexpr double kYoungSeconds = 0.5;
// These limit how long all launches but the first may wait in total.
constexpr double kShortWaitBudgetSeconds = 0.15;
constexpr double kLongWaitBudgetSeconds = 10;
constexpr double kWaitBudgetShareOfRun = 0.03;
constexpr std::size_t kMostUnsampled = 4096;
constexpr int kMostRequests = 3;  // Launches that always run beside others never get samples.

}  // namespace

bool LaunchWindowPlan::is_young(double age_s) const { return age_s - waited_s_ < kYoungSeconds; }

void LaunchWindowPlan::add_launch(GroupKey key, bool is_in_small_loop) {
  const auto found = is_in_small_loop && may_delay_launches_ ? unsampled_.find(key) : unsampled_.end();
  const bool is_waiting = found != unsampled_.end() && found->second.requests < kMostRequests;
  launches_since_waiting_ = is_in_small_loop && !is_waiting ? launches_since_waiting_ + 1 : 0;
  is_in_small_loop_ = is_in_small_loop;
}

// A kernel that comes again and again within a few launches is in a loop of its own, as in a benchmark, which may be
// over before the next window.
LaunchWindowPlan::Request LaunchWindowPlan::request_for_repeat(GroupKey key, double age_s) {
  constexpr std::int64_t tight_loop = 8;
  constexpr std::int64_t wide_loop = 32;

  constexpr int urgency_of_tight = 8;
  const int urgent = may_delay_launches_ ? 32 : 256;
  const auto found = unsampled_.find(key);
  if (found == unsampled_.end()) return Request::none;
  Unsampled& kernel = found->second;
  const std::int64_t distance = launches_ - std::exchange(kernel.last_launch, launches_);
  kernel.urgency = distance > wide_loop ? 0 : kernel.urgency + (distance <= tight_loop ? urgency_of_tight : 1);
  if (kernel.urgency < urgent || kernel.requests == kMostRequests) return Request::none;
  kernel.urgency = 0;
  ++kernel.requests;
  return may_delay_launches_ && waited_s_ < kLongWaitBudgetSeconds + kWaitBudgetShareOfRun * age_s ? Request::wait
                                                                                                   : Request::if_free;
}

LaunchWindowPlan::Request LaunchWindowPlan::request_for(GroupKey key, bool is_new, Kind kind, double age_s) {
  if (kind == Kind::filling) return Request::none;
  if (++launches_ == 1) return Request::wait;
  const bool may_wait_briefly = may_delay_launches_ && waited_s_ < kShortWaitBudgetSeconds;
  if (!is_new) return kind != Kind::of_model || may_wait_briefly ? request_for_repeat(key, age_s) : Request::none;
  if (unsampled_.size() == kMostUnsampled) unsampled_.clear();
  unsampled_[key] = {launches_};
  if (kind == Kind::of_model) return may_wait_briefly ? Request::wait : Request::none;
  const bool is_graph = kind == Kind::graph;
  const double brief_s = kind == Kind::large ? kShortWaitBudgetSeconds : 0;
  const double budget_s = is_long_running_ && !is_graph ? brief_s : kLongWaitBudgetSeconds;
  if ((is_graph || (may_delay_launches_ && is_young(age_s))) && waited_s_ < budget_s) return Request::wait;
  // Reading a window holds up the loading of further kernels.
  return may_delay_launches_ || !is_long_running_ ? Request::if_free : Request::none;
}

}  // namespace warpbound

#include "analyzer/profiler/plans/rest_plan.hpp"

#include <algorithm>
#include <cmath>

namespace warpbound {
namespace {

constexpr std::size_t kLongestStep = 1 << 14;
// A loop that tracing cannot lengthen by this share is always traced.
constexpr double kLeastTracingShare = 0.02;
constexpr std::int64_t kStepsBeforeReview = 4;
constexpr std::int64_t kFewestRestSteps = 6;
constexpr std::int64_t kFewestRestCalls = 32;
constexpr std::int64_t kMostParts = 16;
// A loop gets further rests once it has lasted this long. A process that is killed loses no more than one of them.
constexpr double kLongRestUs = 400'000;
constexpr std::int64_t kAgeForLongRestsNs = 250'000'000;
// Between them it is traced for long enough that a sampling window can open.
constexpr std::int64_t kTracedNs = 3'000'000;
constexpr int kMostDoublings = 20;

}  // namespace

RestPlan::Turn RestPlan::add(std::uint64_t fingerprint, std::int64_t now_ns) {
  if (turn_ != Turn::traced) {
    const std::int64_t step_calls = loop_->calls;
    const bool is_expected = *(recent_.end() - step_calls) == fingerprint;
    if (turn_ == Turn::untraced && is_expected && calls_in_turn_ % (part_steps_ * step_calls) == 0) mark_part(now_ns);
    if (!is_expected || (turn_ == Turn::untraced && calls_in_turn_ == planned_steps_ * step_calls)) {
      interrupt(now_ns);
    } else if (turn_ == Turn::model && calls_in_turn_ == step_calls) {
      begin_rest(now_ns);
    }
  }
  ++calls_in_turn_;
  ++calls_in_loop_;
  recent_.push_back(fingerprint);
  if (recent_.size() > kLongestStep) recent_.pop_front();
  return turn_;
}

void RestPlan::begin_rest(std::int64_t now_ns) {
  planned_steps_ = std::max(kFewestRestSteps, divide_up(kFewestRestCalls, loop_->calls));
  if (whole_rests_ > 0)
    planned_steps_ = std::max<std::int64_t>(1, std::llround(kLongRestUs / std::max(1.0, loop_->step_us)));
  part_steps_ = divide_up(planned_steps_, kMostParts);
  turn_ = Turn::untraced;
  calls_in_turn_ = 0;
  turn_began_ns_ = part_began_ns_ = now_ns;
}

void RestPlan::mark_part(std::int64_t now_ns) {
  host_steps_us_.push_back(microseconds(now_ns - part_began_ns_) / static_cast<double>(part_steps_));
  part_began_ns_ = now_ns;
}

void RestPlan::interrupt(std::int64_t now_ns) {
  if (turn_ == Turn::traced) return;
  const bool has_rested = turn_ == Turn::untraced;
  const bool is_whole = has_rested && calls_in_turn_ == planned_steps_ * loop_->calls;
  // A loop that logs now and then never has a whole long rest, and still gains from them.
  const bool was_useful = is_whole || (has_rested && calls_in_turn_ >= kFewestRestSteps * loop_->calls);
  if (has_rested) {
    const double steps = static_cast<double>(calls_in_turn_) / static_cast<double>(loop_->calls);
    // The program may have waited or ended since its last call.
    const double length_us = is_whole || host_steps_us_.empty() ? microseconds(now_ns - turn_began_ns_)
                                                                : steps * quantile(host_steps_us_, 0.5);
    // The first part includes switching tracing off, so it says little by itself.
    if (host_steps_us_.size() < 2) host_steps_us_.clear();
    ended_ = {calls_in_turn_,
              {.steps = steps,
               .step_calls = loop_->calls,
               .length_us = length_us,
               .is_whole = is_whole,
               .host_steps_us = std::exchange(host_steps_us_, {})}};
  }
  whole_rests_ += was_useful ? 1 : 0;
  failures_ = was_useful ? 0 : std::min(failures_ + 1, kMostDoublings);
  turn_ = Turn::traced;
  calls_in_turn_ = 0;
  turn_began_ns_ = now_ns;
}

void RestPlan::forget_loop() {
  loop_.reset();
  calls_in_loop_ = next_review_ = 0;
  whole_rests_ = failures_ = 0;
}

bool RestPlan::needs_review(std::int64_t period) const {
  return !loop_ && calls_in_loop_ >= std::max(next_review_, kStepsBeforeReview * period);
}

void RestPlan::reviewed(const std::optional<StepLog::SteadyLoop>& loop, std::int64_t now_ns) {
  next_review_ = 2 * calls_in_loop_;
  if (!loop || loop->calls > std::ssize(recent_) || loop->tracing_us < kLeastTracingShare * loop->step_us) return;
  loop_ = loop;
  loop_found_ns_ = now_ns;
}

bool RestPlan::is_due(std::int64_t now_ns) const {
  if (!loop_ || turn_ != Turn::traced || (failures_ > 0 && calls_in_turn_ < loop_->calls << failures_)) return false;
  return whole_rests_ == 0 ||
         (rests_often_ && now_ns - loop_found_ns_ >= kAgeForLongRestsNs && now_ns - turn_began_ns_ >= kTracedNs);
}

void RestPlan::begin_model() {
  turn_ = Turn::model;
  calls_in_turn_ = 0;
}

}  // namespace warpbound

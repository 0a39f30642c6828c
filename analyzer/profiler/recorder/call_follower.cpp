#include "analyzer/profiler/recorder/call_follower.hpp"

#include <algorithm>
#include <utility>

#include "analyzer/profiler/plans/launch_window_plan.hpp"

namespace warpbound {
namespace {

using Turn = RestPlan::Turn;

// A call that takes longer than this is waiting for the GPU.
constexpr std::int64_t kLongestCallNs = 10'000;
constexpr std::size_t kMostCarriedCallers = 1 << 18;
constexpr std::size_t kMostGraphs = 1 << 12;

std::uint64_t with_ranges(std::uint64_t hash, const RangeNames& ranges) {
  if (ranges == nullptr) return hash;
  for (const std::string& name : *ranges) hash = mixed_key(hash, std::hash<std::string>()(name));
  return hash;
}

}  // namespace

// A capture chooses its launches by their records.
CallFollower::CallFollower(const ProfileSettings& settings, Machine& machine, TraceCollector& collector)
    : machine_(machine), collector_(collector), may_rest_(!settings.capture), rests_(settings.samples()) {}

void CallFollower::recall_caller(const Origin& origin, std::uint64_t place, CallOrigin& call) {
  if (origin.without_shapes != nullptr) {
    if (callers_.size() >= kMostCarriedCallers) callers_.clear();
    callers_[place] = origin.caller;
    callers_[call.signature] = origin.without_shapes;
    return;
  }
  auto known = callers_.find(place);
  if (known == callers_.end()) known = callers_.find(call.signature);
  if (known != callers_.end()) call.caller = known->second;
}

Turn CallFollower::follow(std::uint64_t work, std::uint64_t configuration, CallInfo& info, std::int64_t now_ns) {
  const Origin origin = machine_.origin();
  const std::int64_t returned_ns = returned_ns_;
  const std::int64_t host_ns =
      now_ns - returned_ns + std::clamp<std::int64_t>(returned_ns - handed_over_ns_, 0, kLongestCallNs);
  info.origin = {.signature = mixed_key(work, origin.site),
                 .caller = origin.caller,
                 .operation = origin.operation,
                 .host_us = returned_ns > 0 ? elapsed_us(0, host_ns) : 0,
                 .is_watched = origin.is_watched,
                 .callback_us = microseconds(callbacks_ns_.exchange(0, std::memory_order_relaxed))};
  const std::uint64_t identity = mixed_key(info.origin.signature, configuration);

  const std::lock_guard lock(mutex_);
  if (has_finished_) return Turn::traced;
  const std::uint64_t place = mixed_key(identity, std::exchange(previous_, identity) + 1);
  // The calls of a backward pass have no line, so all since the last that had one tell them apart.
  chain_ = origin.site != 0 ? place : mixed_key(chain_, identity);
  recall_caller(origin, chain_, info.origin);
  last_call_ = info.id;
  rest_callbacks_us_ += info.origin.callback_us;
  const std::uint64_t signature = info.origin.signature;
  const bool was_settled = watch_.is_settled();
  if (watch_.add(place, mixed_key(signature, std::exchange(previous_signature_, signature) + 1))) {
    stop_resting(info.id);
    rests_.forget_loop();
    last_new_call_ = info.id;
  }
  update_watching();

  info.is_in_small_loop = watch_.is_settled() && watch_.period() <= kSmallLoopCalls &&
                          !(origin.caller != nullptr && origin.caller->in_optimizer);
  change_turn(rests_.add(with_ranges(identity, info.ranges), now_ns), info.id);
  if (turn_ == Turn::model) {
    info.model = model_;
    info.place_in_model = rests_.place();
  }
  // The controller must first have seen a call of the settled loop.
  wants_rest_ = may_rest_ && was_settled && watch_.is_settled() && !watch_.is_due() &&
                (rests_.needs_review(watch_.period()) || rests_.is_due(now_ns));
  return turn_;
}

// A longer one switched tracing, or was interrupted.
void CallFollower::add_callback(std::int64_t time_ns) {
  callbacks_ns_.fetch_add(std::clamp<std::int64_t>(time_ns, 0, kLongestCallNs), std::memory_order_relaxed);
}

void CallFollower::update_watching() {
  const bool is_due = !has_finished_ && (watch_.is_due() || capture_ != nullptr);
  if (std::exchange(is_watching_, is_due) != is_due) machine_.watch_operators(is_due);
}

void CallFollower::change_turn(Turn turn, std::uint32_t call) {
  const Turn before = std::exchange(turn_, turn);
  if (before == turn) return;
  if (turn == Turn::untraced) {
    first_untraced_call_ = call;
    rest_callbacks_us_ = 0;
    machine_.trace(false);
  }
  if (before == Turn::untraced) machine_.trace(true);
  if (auto ended = rests_.take_ended()) {
    ended->rest.callback_us = rest_callbacks_us_ / static_cast<double>(ended->calls);
    collector_.add_rest(first_untraced_call_, call, model_, std::move(*ended));
  }
  if (turn == Turn::traced) collector_.set_resting(false);
}

void CallFollower::stop_resting(std::uint32_t call) {
  if (turn_ == Turn::traced) return;
  rests_.interrupt(machine_.now_ns());
  change_turn(Turn::traced, call);
}

void CallFollower::interrupt(std::uint32_t call) {
  const std::lock_guard lock(mutex_);
  stop_resting(call);
}

void CallFollower::finish() {
  const std::lock_guard lock(mutex_);
  stop_resting(last_call_);
  has_finished_ = true;
  wants_rest_ = false;
  update_watching();
}

void CallFollower::offer_rest(const std::function<void()>& fetch_records) {
  std::unique_lock lock(mutex_);
  if (rests_.needs_review(watch_.period())) {
    const std::uint32_t first_call = last_new_call_;
    lock.unlock();
    fetch_records();
    const std::optional<StepLog::SteadyLoop> loop = collector_.steady_loop(first_call);
    lock.lock();
    if (first_call == last_new_call_) rests_.reviewed(loop, machine_.now_ns());
  }
  wants_rest_ = false;
  if (has_finished_ || !may_rest_ || !rests_.is_due(machine_.now_ns())) return;
  model_ = std::make_shared<ModelStep>();
  rests_.begin_model();
  turn_ = Turn::model;
  collector_.set_resting(true);
}

void CallFollower::capture_began() {
  const std::lock_guard lock(mutex_);
  stop_resting(last_call_);
  if (capture_ == nullptr) capture_ = std::make_shared<CapturedCalls>();
  update_watching();
}

void CallFollower::capture(std::uint64_t work, GroupKey shape) {
  const Origin origin = machine_.origin();
  const std::lock_guard lock(mutex_);
  if (capture_ != nullptr)
    (*capture_)[shape].push_back({mixed_key(work, origin.site), origin.caller, origin.operation, 0, origin.is_watched});
}

// Captures that overlap share their calls.
void CallFollower::capture_ended(Handle graph, bool was_last) {
  const std::lock_guard lock(mutex_);
  if (capture_ == nullptr) return;
  if (graphs_.size() >= kMostGraphs) graphs_.clear();
  graphs_[graph] = was_last ? std::exchange(capture_, nullptr) : std::make_shared<CapturedCalls>(*capture_);
  update_watching();
}

void CallFollower::graph_was_instantiated(Handle executable, Handle graph) {
  const std::lock_guard lock(mutex_);
  graphs_.erase(executable);
  if (const auto found = graphs_.find(graph); found != graphs_.end()) graphs_[executable] = found->second;
}

std::shared_ptr<const CapturedCalls> CallFollower::nodes_of(Handle executable) {
  const std::lock_guard lock(mutex_);
  const auto found = graphs_.find(executable);
  return found != graphs_.end() ? found->second : nullptr;
}

}  // namespace warpbound

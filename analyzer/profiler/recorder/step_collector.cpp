#include "analyzer/profiler/recorder/step_collector.hpp"

#include <utility>

namespace warpbound {

CallOrigin StepCollector::origin_of(const CallInfo* info, GroupKey shape, std::string_view name) {
  constexpr std::size_t concurrent_graphs = 16;
  if (info != nullptr && !info->is_graph) return info->origin;
  CallOrigin origin = info != nullptr ? info->origin : CallOrigin{};
  origin.signature = mixed_key(std::hash<std::string_view>()(name), origin.signature);
  if (info == nullptr) return origin;

  if (nodes_seen_.size() > concurrent_graphs) nodes_seen_.erase(nodes_seen_.begin());
  auto& seen = nodes_seen_[info->id];
  const double host_us = seen.empty() ? origin.host_us : 0;
  const std::size_t earlier = seen[shape]++;
  if (info->nodes != nullptr) {
    const auto captured = info->nodes->find(shape);
    if (captured != info->nodes->end() && earlier < captured->second.size()) origin = captured->second[earlier];
  }
  if (origin.caller == nullptr) origin.caller = info->origin.caller;
  origin.host_us = host_us;
  return origin;
}

void StepCollector::add(StepEvent event, const CallOrigin& origin, const CallInfo* info, ModelStep::Record record) {
  if (event.end_ns > 0) {
    if (left_out_) add_pause(left_out_->first, left_out_->second);
    has_holes_ |= std::exchange(left_out_, std::nullopt).has_value();
    has_events_ = true;
  }
  event.signature = origin.signature;
  event.work.in_graph = info != nullptr && info->is_graph;
  event.identity = mixed_key(mixed_key(event.identity, origin.signature), int{event.work.in_graph});
  event.work.host_us = origin.host_us;
  event.is_watched = origin.is_watched;
  event.callback_us = origin.callback_us;
  event.caller = origin.caller;
  event.operation = origin.operation;
  backlog_.events.push_back(std::move(event));
  if (info == nullptr || info->model == nullptr) return;
  record.place = info->place_in_model;
  record.ranges = info->ranges;
  record.launch.name = {};  // It lies in CUPTI's buffer.
  info->model->records.push_back(std::move(record));
}

void StepCollector::leave_out(std::int64_t start_ns, std::int64_t end_ns) {
  if (has_events_) left_out_ = {left_out_ ? left_out_->first : start_ns, end_ns};
}

void StepCollector::add_rest(std::uint32_t first_call, std::uint32_t next_call, std::shared_ptr<const ModelStep> model,
                             RestPlan::EndedRest ended) {
  rests_.push_back({first_call, next_call, std::move(model), std::move(ended)});
}

bool StepCollector::settle_rests(LaunchGroups& groups, Timeline& timeline,
                                 const std::function<bool(std::uint32_t)>& have_come) {
  const std::size_t open = rests_.size();
  for (; !rests_.empty() && have_come(rests_.front().next_call); rests_.pop_front()) {
    auto& [calls, rest] = rests_.front().ended;
    for (const ModelStep::Record& record : rests_.front().model->records) {
      const std::int64_t count = calls / rest.step_calls + (record.place < calls % rest.step_calls ? 1 : 0);
      rest.busy_us += record.launch.time_us * static_cast<double>(count);
      if (record.group) groups.repeat(record.launch, *record.group, count);
      if (record.copy) timeline.repeat_copy(*record.copy, record.launch.time_us, count);
    }
    backlog_.events.push_back({.call = rests_.front().first_call, .rest = std::make_shared<Rest>(std::move(rest))});
  }
  return rests_.size() != open;
}

bool StepCollector::has_backlog() const {
  constexpr std::size_t most_events = 1 << 14;
  return backlog_.events.size() + backlog_.pauses.size() > most_events;
}

void StepCollector::with_log(std::unique_lock<std::mutex>& lock, const std::function<void(const StepLog&)>& use) {
  Backlog backlog = std::exchange(backlog_, {});
  lock.unlock();  // Launches wait for this lock.
  const std::lock_guard log_lock(log_mutex_);
  for (const auto& [start_ns, end_ns] : backlog.pauses) log_.add_pause(start_ns, end_ns);
  for (StepEvent& event : backlog.events) log_.add(std::move(event));
  use(log_);
}

}  // namespace warpbound

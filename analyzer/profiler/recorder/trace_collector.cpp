#include "analyzer/profiler/recorder/trace_collector.hpp"

#include <algorithm>
#include <utility>

#include "models/base/demangle.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

TraceCollector::TraceCollector(const ProfileSettings& settings)
    : settings_(settings), calls_(settings.admits_only_some()), has_peers_(settings.has_peers) {
  if (settings.kernel) filter_.emplace(*settings.kernel);
}

void TraceCollector::set_admitting(bool open, std::uint32_t call) {
  const std::lock_guard lock(mutex_);
  calls_.set_admitting(open, call);
}

bool TraceCollector::matches(std::string_view name) {
  if (!filter_) return true;
  const auto [entry, is_new] = filtered_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = filter_->accepts(std::string(name), demangle(std::string(name)));
  return entry->second;
}

bool TraceCollector::accepts_kernel(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return matches(name);
}

void TraceCollector::add_call(CallInfo info) {
  const std::lock_guard lock(mutex_);
  calls_.add(std::move(info));
}

void TraceCollector::add_code(const LaunchRecord& launch, std::uint32_t call, bool is_captured) {
  const std::lock_guard lock(mutex_);
  calls_.add_code(shape_of(launch), call, launch.code, is_captured);
}

void TraceCollector::add_copy_call(CallInfo info) {
  const std::lock_guard lock(mutex_);
  copy_calls_.add(std::move(info));
}

void TraceCollector::add_wait(const CallInfo& info) {
  std::unique_lock lock(mutex_);
  steps_.add({.call = info.id, .work = {.kind = WorkKind::wait}}, info.origin, nullptr, {});
  if (steps_.has_backlog()) steps_.with_log(lock, [](const StepLog&) {});
}

void TraceCollector::add_rest(std::uint32_t first_call, std::uint32_t next_call, std::shared_ptr<const ModelStep> model,
                              RestPlan::EndedRest ended) {
  const std::lock_guard lock(mutex_);
  settle(false);
  steps_.add_rest(first_call, next_call, std::move(model), std::move(ended));
}

std::optional<StepLog::SteadyLoop> TraceCollector::steady_loop(std::uint32_t first_call) {
  std::optional<StepLog::SteadyLoop> loop;
  std::unique_lock lock(mutex_);
  steps_.with_log(lock, [&](const StepLog& log) { loop = log.steady_loop(first_call); });
  return loop;
}

bool TraceCollector::knows_stack(std::uint64_t code) {
  const std::lock_guard lock(mutex_);
  return groups_.knows_stack(code);
}

void TraceCollector::set_stack_bytes(std::uint64_t code, std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  groups_.set_stack_bytes(code, bytes);
}

void TraceCollector::expect_no_record(std::uint32_t call) {
  const std::lock_guard lock(mutex_);
  CallInfo* info = calls_.find(call);
  if (info == nullptr) return;
  info->is_answered = true;
  // If it is repeated as written, that launch's record carries the same number.
  info->point.reset();
  info->throttling = Throttling::none;
}

// CUPTI does not promise that a change to a call takes effect, so the record must show it.
void TraceCollector::log_experiment(const CallInfo& info, const Execution& execution, const LaunchRecord& launch,
                                    bool has_padding) {
  const std::uint32_t usual_stream =
      launch.is_disturbed ? streams_of_sites_[info.site] : streams_of_sites_[info.site] = execution.stream;
  if ((info.throttling == Throttling::padded_shared_memory && !has_padding) ||
      (info.throttling == Throttling::fewer_sms && execution.stream == usual_stream)) {
    experiments_.refuse(key_of(launch), NoExperiment::had_no_effect);
  } else {
    experiments_.add(key_of(launch), info.site, *info.point, launch.time_us);
  }
}

void TraceCollector::apply_call_info(CallInfo& info, const Execution& execution, LaunchRecord& launch) {
  info.is_answered = true;
  if (info.ranges) launch.scopes = *info.ranges;
  if (launch.in_graph) {
    launch.code = calls_.code_of_node(shape_of(launch), info.id);
    launch.is_disturbed = info.is_untimed;
  } else {
    launch.code = info.code;
    launch.site = info.site;
    launch.is_disturbed = info.throttling != Throttling::none || info.is_untimed;
    const bool has_padding =
        info.throttling == Throttling::padded_shared_memory &&
        std::exchange(launch.dynamic_shared_bytes, info.dynamic_shared_bytes) != info.dynamic_shared_bytes;
    if (info.is_counted) launch.counted_as = info.id;
    if (info.point) log_experiment(info, execution, launch, has_padding);
  }
  if (info.stall_round) stall_rounds_[*info.stall_round].launched.insert(key_of(launch));
}

void TraceCollector::add_launch(LaunchRecord launch, const Execution& execution) {
  std::unique_lock lock(mutex_);
  ++records_;
  latest_us_ = launch.time_us;
  CallInfo* info = calls_.find(execution.call);
  if (info != nullptr) apply_call_info(*info, execution, launch);
  const GroupKey shape = shape_of(launch);
  const CallOrigin origin = steps_.origin_of(info, shape, launch.name);
  launch.caller = origin.caller;
  const bool is_changed = launch.is_disturbed || launch.counted_as;
  std::optional<GroupPlace> place;
  if (!calls_.is_admitted(execution.call)) {
    if (has_steps()) steps_.leave_out(execution.start_ns, execution.end_ns);
  } else {
    changed_ = true;
    timeline_.add_kernel(launch.gpu, execution.start_ns, execution.end_ns,
                         launch.in_graph ? std::optional(execution.call) : std::nullopt);
    if (matches(launch.name)) place = groups_.add(launch);
    if (place) groups_.add_interval(*place, launch.gpu, execution.start_ns, execution.end_ns);
    if (has_steps()) {
      steps_.add({.call = execution.call,
                  .identity = shape,
                  .start_ns = execution.start_ns,
                  .end_ns = execution.end_ns,
                  .blocks = volume(launch.grid),
                  .is_collective = has_peers_ && is_collective(launch.name),
                  .is_disturbed = is_changed,
                  .place = place},
                 origin, info, {.launch = launch, .group = place});
    }
  }
  windows_[launch.gpu].add_work(execution.start_ns, execution.end_ns, is_changed ? std::nullopt : place);
  if (steps_.has_backlog()) steps_.with_log(lock, [](const StepLog&) {});
}

void TraceCollector::add_copy(int gpu, const Execution& execution, const Transfers& copy) {
  std::unique_lock lock(mutex_);
  CallInfo* info = calls_.find(execution.call);
  if (info == nullptr) info = copy_calls_.find(execution.call);
  if (info != nullptr) info->is_answered = true;  // A graph may hold no kernel.
  // The host's link carries a hundredth of what DRAM does, so such a copy hardly shows in a kernel's samples.
  if (copy.direction == CopyDirection::on_device)
    windows_[gpu].add_work(execution.start_ns, execution.end_ns, std::nullopt);
  if (is_ignoring_copies_ || !calls_.is_admitted(execution.call)) return;
  changed_ = true;
  timeline_.add_copy(gpu, execution.start_ns, execution.end_ns, copy);
  if (!has_steps()) return;
  steps_.add({.call = execution.call,
              .identity = static_cast<std::uint64_t>(copy.bytes),
              .work = step_work_of(copy),
              .start_ns = execution.start_ns,
              .end_ns = execution.end_ns},
             steps_.origin_of(info, 0, {}), info,
             {.launch = {.time_us = microseconds(execution.end_ns - execution.start_ns)}, .copy = copy});
  if (steps_.has_backlog()) steps_.with_log(lock, [](const StepLog&) {});
}

void TraceCollector::records_were_lost() {
  add_note("CUPTI dropped records, so some launches are missing.");
  const std::lock_guard lock(mutex_);
  calls_.give_up();
}

void TraceCollector::add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns) {
  const std::lock_guard lock(mutex_);
  timeline_.add_pause(gpu, start_ns, end_ns);
  if (has_steps()) steps_.add_pause(start_ns, end_ns);
}

void TraceCollector::add_readings(GroupKey key, std::uint32_t call, Readings readings) {
  const std::lock_guard lock(mutex_);
  changed_ = true;
  groups_.add_readings(key, call, std::move(readings));
}

void TraceCollector::begin_window(int gpu, std::int64_t start_ns) {
  const std::lock_guard lock(mutex_);
  windows_[gpu].begin(start_ns);
}

void TraceCollector::end_window(int gpu, std::int64_t end_ns) {
  const std::lock_guard lock(mutex_);
  windows_[gpu].end(end_ns, calls_.last_id());
}

void TraceCollector::abandon_window(int gpu) {
  end_window(gpu, 0);
  add_samples(gpu, {});
}

void TraceCollector::add_samples(int gpu, std::vector<Sample> samples) {
  const std::lock_guard lock(mutex_);
  windows_[gpu].fill(std::move(samples));
}

void TraceCollector::begin_experiment(GroupKey key, ExperimentPoint as_written) {
  const std::lock_guard lock(mutex_);
  experiments_.begin(key, as_written);
}

void TraceCollector::refuse_experiment(GroupKey key, NoExperiment reason) {
  const std::lock_guard lock(mutex_);
  experiments_.refuse(key, reason);
}

int TraceCollector::begin_stall_round() {
  const std::lock_guard lock(mutex_);
  stall_rounds_.emplace_back();
  return static_cast<int>(stall_rounds_.size()) - 1;
}

void TraceCollector::add_stalls(int round, StallsByCubin stalls) {
  const std::lock_guard lock(mutex_);
  stall_rounds_[round].stalls = std::move(stalls);
}

void TraceCollector::add_note(const std::string& note) {
  const std::lock_guard lock(mutex_);
  if (std::find(notes_.begin(), notes_.end(), note) != notes_.end()) return;
  changed_ = true;
  notes_.push_back(note);
}

void TraceCollector::settle(bool all) {
  const auto have_come = [&](std::uint32_t call) { return all || calls_.are_answered(call); };
  changed_ |= steps_.settle_rests(groups_, timeline_, have_come);
  for (auto& entry : windows_) {
    const int settled = entry.second.settle(groups_, have_come);
    settled_windows_ += settled;
    changed_ = changed_ || settled > 0;
  }
}

void TraceCollector::settle_windows() {
  const std::lock_guard lock(mutex_);
  settle(false);
}

bool TraceCollector::has_pending_work() {
  const std::lock_guard lock(mutex_);
  return !calls_.is_last_answered();
}

bool TraceCollector::has_samples(GroupKey key) {
  const std::lock_guard lock(mutex_);
  return groups_.has_samples(key);
}

std::vector<GroupRow> TraceCollector::rows_of(int gpu) {
  ProgramSummary unused;
  const std::lock_guard lock(mutex_);
  std::vector<GroupRow> rows = groups_.rows(unused);
  std::erase_if(rows, [&](const GroupRow& row) { return row.kernel.gpu != gpu; });
  return rows;
}

PassScheduler::Moment TraceCollector::moment_of(GroupKey key) {
  const std::lock_guard lock(mutex_);
  return {.kernel_us = groups_.total_us(key), .program_us = groups_.total_us()};
}

bool TraceCollector::does_different_work(GroupKey key) {
  const std::lock_guard lock(mutex_);
  return with_siblings_.contains(key);
}

double TraceCollector::longest_us() {
  const std::lock_guard lock(mutex_);
  return groups_.longest_us();
}

std::optional<double> TraceCollector::take_latest_us() {
  const std::lock_guard lock(mutex_);
  return std::exchange(latest_us_, std::nullopt);
}

double TraceCollector::experiments_us() {
  const std::lock_guard lock(mutex_);
  return experiments_.added_us();
}

std::int64_t TraceCollector::records() {
  const std::lock_guard lock(mutex_);
  return records_;
}

std::optional<Snapshot> TraceCollector::snapshot(bool last, const std::optional<Overhead>& overhead) {
  std::unique_lock lock(mutex_);
  settle(last);
  if (!std::exchange(changed_, false) && !last) return std::nullopt;
  ProgramSummary program{.complete = last, .overhead = overhead};
  std::vector<GroupRow> rows = groups_.rows(program);
  for (GroupRow& row : rows) {
    if (row.has_siblings) with_siblings_.insert(row.key);
    if (settings_.prove || !experiments_.empty()) experiments_.attach(row);
    row.kernel.observation.timing.cache = settings_.cache;
  }
  const char* command = settings_.is_of_function() ? "analyze" : "profile";
  Snapshot snapshot{.report = {.runs = {{.command = command, .notes = notes_}}}};
  if (last && settings_.lines) snapshot.stalls = match_stalls(stall_rounds_, rows);
  const Timeline timeline = timeline_;
  const bool has_holes = steps_.has_holes();
  steps_.with_log(lock, [&](const StepLog& log) {
    timeline.summarize(program);
    log.summarize(program, rows);
  });
  if (has_holes && program.overhead) program.overhead->added_us = program.overhead->loop_slowdown = std::nullopt;
  snapshot.report.runs.front().program = std::move(program);
  for (GroupRow& row : rows) snapshot.report.add(std::move(row.kernel.observation), row.kernel.gpu);
  return snapshot;
}

}  // namespace warpbound

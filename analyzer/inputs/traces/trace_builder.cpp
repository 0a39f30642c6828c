#include "analyzer/inputs/traces/trace_builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/loop/step_log.hpp"
#include "models/program/collectives.hpp"
#include "models/program/timeline.hpp"

namespace warpbound {
namespace {

// A LaunchRecord always has a shape. These stand for what a file leaves out, until the launches are grouped.
constexpr Dim3 kNoSize{0, 0, 0};
constexpr std::int64_t kNoBytes = -1;

void unset_unknowns(LaunchShape& shape) {
  if (shape.grid == kNoSize) shape.grid.reset();
  if (shape.block == kNoSize) shape.block.reset();
  if (shape.dynamic_shared_bytes == kNoBytes) shape.dynamic_shared_bytes.reset();
}

std::int64_t end_of(const TracedSpan& span) {
  return span.start_ns.value_or(0) + std::llround(std::clamp(1000 * span.time_us, 0.0, kLatestNs));
}

// The key is what selects a row of the report: the launches' group, their registers and their bin of time.
using MigrationTimes = std::map<std::tuple<GroupKey, std::optional<int>, int>, double>;

void note_migrations(const MigrationTimes& times_us, GroupRow& row) {
  // A kernel waits several times as long as its pages travel, so a small share already matters.
  constexpr double least_share = 0.02;
  Observation& observation = row.kernel.observation;
  const auto place = [&](int bin) { return std::tuple(row.key, observation.resources.registers, bin); };
  double time_us = 0;
  for (auto entry = times_us.lower_bound(place(row.first_bin));
       entry != times_us.end() && entry->first <= place(row.last_bin); ++entry)
    time_us += entry->second;
  const double total_us = observation.timing.total_us.value_or(0);
  if (time_us <= least_share * total_us) return;
  observation.extra_metrics[std::string(kMigrationTime)] = time_us = std::min(time_us, total_us);
  observation.notes.push_back(concat("Managed memory faulted or migrated during ", percent_text(time_us / total_us),
                                     " of its time, which includes its waits for those pages."));
}

// Not every trace has its calls' times. The GPU's show the host's pace wherever the GPU had to wait for it.
class TracedSteps {
 public:
  void add(StepEvent event, std::string_view name, const Caller* caller) {
    const bool was_waited_for = microseconds(event.start_ns - busy_until_ns_) > kQueuedGapUs;
    const bool begins_call = !event.work.in_graph || event.call != call_;
    // A host that took as long as a long kernel was probably waiting for it.
    constexpr std::int64_t longest_launch_ns = 100'000;
    if (shows_host && was_waited_for && begins_call && busy_until_ns_ > 0)
      event.work.host_us = microseconds(event.start_ns - std::max(started_ns_, busy_until_ns_ - longest_launch_ns));
    call_ = event.call;
    started_ns_ = std::max(started_ns_, event.start_ns);
    busy_until_ns_ = std::max(busy_until_ns_, event.end_ns);
    event.signature = mixed_key(std::hash<std::string_view>()(name), caller != nullptr ? hash_of(*caller) : 0);
    event.identity = mixed_key(event.identity, event.signature);
    event.caller = caller;
    log.add(std::move(event));
  }

  bool shows_host = true;
  StepLog log;

 private:
  std::uint32_t call_ = 0;
  std::int64_t started_ns_ = 0;
  std::int64_t busy_until_ns_ = 0;
};

}  // namespace

std::optional<int> traced_count(std::optional<double> value, std::string_view what) {
  if (!value) return std::nullopt;
  if (!(*value >= 0 && *value <= std::numeric_limits<int>::max()) || *value != std::floor(*value))
    throw InputError(concat("no launch has such ", what, ": it must be a whole number from 0 to 2,147,483,647"));
  return static_cast<int>(*value);
}

std::optional<Dim3> traced_size(std::optional<double> x, std::optional<double> y, std::optional<double> z) {
  constexpr double largest_volume = 1e18;
  const auto side = [](std::optional<double> value) { return traced_count(value, "a grid or block").value_or(0); };
  const Dim3 size{side(x), side(y), side(z)};
  const double product = x.value_or(0) * y.value_or(0) * z.value_or(0);
  if (product > largest_volume) throw InputError("no launch has so large a grid or block");
  return product > 0 ? std::optional(size) : std::nullopt;
}

Transfers copy_named(std::string_view name, double bytes) {
  const std::string lower = lowercase(name);
  const auto has = [&](std::initializer_list<std::string_view> marks) {
    return std::any_of(marks.begin(), marks.end(), [&](std::string_view mark) { return contains(lower, mark); });
  };
  const CopyDirection direction = has({"htod", "htoa", "host-to-d", "host-to-a"})   ? CopyDirection::to_device
                                  : has({"dtoh", "atoh", "e-to-host", "y-to-host"}) ? CopyDirection::to_host
                                                                                    : CopyDirection::on_device;
  const bool migrates = has({"unified", "uvm"});
  return {.direction = direction,
          .pageable = !migrates && has({"pageable"}),
          .bytes = std::max(0.0, bytes),
          .kind = migrates ? CopyKind::migration : copy_kind_of(direction, has({"pinned"}), has({"managed"}))};
}

CopyKind copy_kind_of(CopyDirection direction, bool pinned, bool managed) {
  if (direction == CopyDirection::on_device) return CopyKind::plain;
  return pinned ? CopyKind::pinned : managed ? CopyKind::managed : CopyKind::plain;
}

void TraceBuilder::add(Work work) {
  work.turn = last_turn_ = work.span.correlation.value_or(last_turn_);
  work.place = added_++;
  work.launch.time_us = work.span.time_us = std::clamp(work.span.time_us, 0.0, kLatestNs / 1000);
  has_starts_ = has_starts_ && work.span.start_ns;
  work_.add(work);
}

void TraceBuilder::add_kernel(const TracedSpan& span, const TracedKernel& kernel) {
  auto name = names_.find(kernel.name);
  if (name == names_.end()) name = names_.emplace(kernel.name).first;
  add({.span = span,
       .launch = {.name = *name,
                  .gpu = span.gpu,
                  .grid = kernel.shape.grid.value_or(kNoSize),
                  .block = kernel.shape.block.value_or(kNoSize),
                  .dynamic_shared_bytes = kernel.shape.dynamic_shared_bytes.value_or(kNoBytes),
                  .static_shared_bytes = kernel.static_shared_bytes,
                  .registers = kernel.registers > 0 ? kernel.registers : std::nullopt,
                  .cluster = kernel.shape.cluster,
                  .carveout_bytes = kernel.shape.carveout_bytes,
                  .in_graph = kernel.in_graph}});
}

void TraceBuilder::add_copy(const TracedSpan& span, const Transfers& copy) {
  if (span.start_ns && (copy.kind == CopyKind::migration || copy.kind == CopyKind::prefetch)) {
    migrations_.add(span.gpu, *span.start_ns, end_of(span), copy);
  } else {
    add({.span = span, .copy = copy});
  }
}

void TraceBuilder::add_page_faults(const TracedSpan& span) {
  if (span.start_ns) migrations_.add_page_faults(span.gpu, *span.start_ns, end_of(span));
}

void TraceBuilder::finish(Trace& trace) {
  LaunchGroups groups;
  Timeline timeline;
  TracedSteps steps;
  steps.shows_host = !host_.has_frames();
  std::map<const char*, bool> collectives;  // by their names in `names_`
  MigrationTimes migration_us;
  migrations_.sort();
  while (std::optional<Work> work = work_.next()) {
    const TracedSpan& span = work->span;
    const std::int64_t start_ns = span.start_ns.value_or(0);
    const std::int64_t end_ns = end_of(span);
    migrations_.pass_to(timeline, span.gpu, start_ns);
    const HostEvents::Call call = span.correlation ? host_.call(*span.correlation) : HostEvents::Call{};
    StepEvent event{.call = static_cast<std::uint32_t>(work->turn), .start_ns = start_ns, .end_ns = end_ns};
    if (const auto& copy = work->copy) {
      timeline.add_copy(span.gpu, start_ns, end_ns, *copy);
      event.work = step_work_of(*copy);
      event.work.in_graph = call.launches_graph;
      if (has_starts_) steps.add(std::move(event), name_of(copy->direction), call.caller);
      continue;
    }
    LaunchRecord& launch = work->launch;
    launch.caller = call.caller;
    launch.scopes = call.scopes;
    launch.in_graph = launch.in_graph || call.launches_graph;
    const GroupPlace place = groups.add(launch);
    if (!has_starts_) continue;
    if (const std::int64_t covered_ns = migrations_.covered_ns(span.gpu, start_ns, end_ns); covered_ns > 0)
      migration_us[{key_of(launch), launch.registers, place.bin}] += microseconds(covered_ns);
    groups.add_interval(place, span.gpu, start_ns, end_ns);
    event.identity = place.group;
    event.place = place;
    const auto [collective, is_new] = collectives.try_emplace(launch.name.data());
    if (is_new) collective->second = is_collective(launch.name);
    event.is_collective = collective->second;
    event.work.in_graph = launch.in_graph;
    steps.add(std::move(event), launch.name, call.caller);
    timeline.add_kernel(span.gpu, start_ns, end_ns,
                        launch.in_graph ? std::optional(static_cast<std::uint32_t>(work->turn)) : std::nullopt);
  }
  migrations_.pass_rest_to(timeline);
  std::vector<GroupRow> rows = groups.rows(trace.program.emplace());
  steps.log.summarize(*trace.program, rows);
  for (GroupRow& row : rows) {
    unset_unknowns(row.kernel.observation.launch);
    note_migrations(migration_us, row);
    trace.kernels.push_back(std::move(row.kernel));
  }
  if (has_starts_) timeline.summarize(*trace.program);
  if (host_.has_frames())
    trace.notes.emplace_back(
        "A trace names functions, so each line here is where its function begins. Recording stacks slows the host, so "
        "its idle time is not the program's, and no advice is given on it.");
  if (host_.dropped_names())
    trace.notes.emplace_back("The trace has too many names of ranges; the later ones are left out.");
}

}  // namespace warpbound

#include "models/loop/typical_step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// The latest steps are the steadiest, and this many give a good median.
constexpr std::size_t kMostCompared = 31;

std::uint64_t identity_of(StepEvents events) {
  std::uint64_t identity = 1;
  for (const StepEvent& event : events) identity = mixed_key(identity, event.identity);
  return identity;
}

std::ptrdiff_t known_operators(StepEvents events) {
  return std::ranges::count_if(events, [](const StepEvent& event) { return event.operation != nullptr; });
}

// Where shapes change, no two steps are alike. Then it takes one that was watched, with about the usual time.
std::vector<StepEvents> usual_steps(const std::vector<StepEvents>& steps) {
  std::map<std::uint64_t, std::vector<StepEvents>> alike;
  std::vector<double> times_us;
  for (const StepEvents step : steps) {
    alike[identity_of(step)].push_back(step);
    times_us.push_back(busy_us(step));
  }
  const double usual_us = quantile(times_us, 0.5);
  const auto rank = [&](const auto& entry) {
    const std::vector<StepEvents>& each = entry.second;
    const bool was_watched =
        std::ranges::any_of(each, [](StepEvents step) { return std::ranges::all_of(step, &StepEvent::is_watched); });
    return std::tuple(2 * each.size() > steps.size(), was_watched, each.size(),
                      -std::abs(busy_us(each.back()) - usual_us));
  };
  return std::ranges::max_element(alike, {}, rank)->second;
}

bool overwrites_its_first_tensor(std::string_view name) {
  constexpr std::array names{"aten::copy_",    "aten::fill_",      "aten::zero_",   "aten::normal_",
                             "aten::uniform_", "aten::bernoulli_", "aten::random_", "aten::exponential_"};
  return std::ranges::find(names, name) != names.end();
}

void add_tensors(const OperatorCall& call, StepOperation& operation) {
  operation.reads = call.inputs;
  if (call.has_returned) operation.writes = call.outputs;
  const bool is_in_place = call.name.ends_with('_');
  if (is_in_place && overwrites_its_first_tensor(call.name) && !operation.reads.empty())
    operation.reads.erase(operation.reads.begin());
  if (is_in_place) return;
  // These are the `out` arguments.
  const auto is_written = [&](const Tensor& input) {
    return std::ranges::find(operation.writes, input.storage, &Tensor::storage) != operation.writes.end();
  };
  if (operation.reads.size() > 1 && is_written(operation.reads.back())) operation.reads.pop_back();
}

// A launch that an experiment slowed may lie outside the times of every row.
std::optional<int> row_of(const GroupPlace& place, const std::multimap<GroupKey, int>& rows_of_group,
                          const std::vector<GroupRow>& rows) {
  const auto [first, last] = rows_of_group.equal_range(place.group);
  const auto nearest = std::ranges::min_element(first, last, {}, [&](const auto& entry) {
    return std::max({0, rows[entry.second].first_bin - place.bin, place.bin - rows[entry.second].last_bin});
  });
  return nearest != last ? std::optional(nearest->second) : std::nullopt;
}

}  // namespace

double busy_us(StepEvents events) {
  return std::accumulate(events.begin(), events.end(), 0.0,
                         [](double sum, const StepEvent& event) { return sum + event.busy_us(); });
}

double idle_us(StepEvents events) {
  return std::accumulate(events.begin(), events.end(), 0.0,
                         [](double sum, const StepEvent& event) { return sum + event.work.gap_us; });
}

std::int64_t calls_in(StepEvents step) {
  std::int64_t calls = 0;
  for (std::size_t place = 0; place < step.size(); ++place)
    calls += place == 0 || step[place].call != step[place - 1].call ? 1 : 0;
  return calls;
}

bool has_lines(StepEvents step) {
  return std::ranges::any_of(step, [](const StepEvent& event) { return event.caller != nullptr; });
}

bool is_disturbed(StepEvents events) {
  return std::ranges::any_of(events, [](const StepEvent& event) {
    return event.is_disturbed || event.paused_us > 0 || (event.is_watched && !event.work.in_graph);
  });
}

std::vector<StepEvent> typical_step(const std::vector<StepEvents>& steps) {
  const std::vector<StepEvents> alike = usual_steps(steps);
  const StepEvents watched = *std::max_element(
      alike.rbegin(), alike.rend(), [](StepEvents a, StepEvents b) { return known_operators(a) < known_operators(b); });
  std::vector<StepEvent> typical(watched.begin(), watched.end());
  const std::span compared = std::span(alike).last(std::min(alike.size(), kMostCompared));
  for (std::size_t place = 0; place < typical.size(); ++place) {
    // The median is of those that `is_clean`, if there are any.
    const auto median = [&](double StepWork::*figure, auto is_clean) -> const StepEvent& {
      std::vector<const StepEvent*> events;
      for (const StepEvents step : compared) events.push_back(&step[place]);
      const auto clean_end =
          std::partition(events.begin(), events.end(), [&](const auto* each) { return is_clean(*each); });
      if (clean_end != events.begin()) events.erase(clean_end, events.end());
      const auto middle = events.begin() + (std::ssize(events) - 1) / 2;
      std::ranges::nth_element(events, middle, {}, [&](const StepEvent* each) { return each->work.*figure; });
      return **middle;
    };
    const auto has_own_pace = [](const StepEvent& event) { return !is_disturbed({&event, 1}); };
    const StepEvent& timed = median(&StepWork::time_us, [](const StepEvent& event) { return !event.is_disturbed; });
    StepEvent& event = typical[place];
    event.work = timed.work;
    event.place = timed.place;
    event.work.gap_us = median(&StepWork::gap_us, has_own_pace).work.gap_us;
    event.work.host_us = median(&StepWork::host_us, has_own_pace).work.host_us;
  }
  return typical;
}

std::vector<StepOperation> operations_of(StepEvents step, std::vector<GroupRow>& rows) {
  std::multimap<GroupKey, int> rows_of_group;
  for (int row = 0; row < std::ssize(rows); ++row) rows_of_group.emplace(rows[row].group, row);
  std::vector<StepOperation> operations;
  const OperatorCall* current = nullptr;
  for (const StepEvent& event : step) {
    if (event.operation == nullptr || event.operation.get() != current) {
      current = event.operation.get();
      StepOperation& begun = operations.emplace_back();
      if (event.caller != nullptr) begun.caller = *event.caller;
      if (current != nullptr) {
        begun.name = current->name;
        begun.number = current->number;
        add_tensors(*current, begun);
      }
    }
    StepOperation& operation = operations.back();
    StepWork& work = operation.work.emplace_back(event.work);
    if (operation.caller) operation.caller->total_us += work.time_us;
    if (event.place) work.row = row_of(*event.place, rows_of_group, rows);
    if (!work.row) continue;
    std::optional<StepShare>& share = rows[*work.row].kernel.observation.step;
    if (!share) share = {*work.row};
    ++share->launch_count;
    share->time_us += work.time_us;
  }
  return operations;
}

}  // namespace warpbound

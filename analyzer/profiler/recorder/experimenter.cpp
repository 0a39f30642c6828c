#include "analyzer/profiler/recorder/experimenter.hpp"

#include <algorithm>

#include "models/base/strings.hpp"
#include "models/occupancy/waves.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostPlans = 4096;
constexpr std::size_t kMostSites = 8;
constexpr double kMostAddedUs = 15e6;

BlockNeeds needs_of(const LaunchCall& call, const LaunchFacts& facts) {
  return {.threads = static_cast<int>(volume(call.launch.block)),
          .registers = facts.registers,
          .static_shared_bytes = facts.static_shared_bytes,
          .dynamic_shared_bytes = call.launch.dynamic_shared_bytes,
          .carveout_percent = facts.carveout_percent};
}

}  // namespace

Experimenter::Experimenter(ProfiledContext& context) : context_(context) {
  std::vector<std::string> notes;
  context.pause_for([&] { throttle_ = context.instruments->make_throttle(notes); });
  for (const std::string& note : notes) context.collector.add_note(note);
}

void Experimenter::refuse(const LaunchCall& call, NoExperiment reason) {
  plans_[key_of(call.launch)].is_refused = true;
  context_.collector.refuse_experiment(key_of(call.launch), reason);
}

// Once a launch has been timed alone, CUPTI's stall samples no longer fall in the code that is loaded.
void Experimenter::time_alone(bool is_alone) {
  const bool may_sample_stalls = context_.settings.lines && !context_.settings.is_of_function();
  if (!may_sample_stalls) context_.instruments->time_alone(is_alone);
}

std::optional<NoExperiment> Experimenter::objection_to(const LaunchCall& call, const LaunchFacts& facts) const {
  const int most_blocks = most_resident_blocks(throttle_->architecture(), needs_of(call, facts), facts.resident_blocks);
  return why_unsafe({.name = call.launch.name,
                     .blocks = volume(call.launch.grid),
                     .wave_blocks = facts.resident_blocks > 0 ? wave_size(most_blocks, throttle_->sms()) : 0,
                     .is_cooperative = call.is_cooperative,
                     .is_clustered = facts.is_clustered || call.launch.cluster,
                     .is_ordered_specially = call.is_ordered_specially,
                     .has_own_partition = throttle_->has_own_partition(call.stream)});
}

Experimenter::Plan* Experimenter::plan_for(const LaunchCall& call) {
  const GroupKey key = key_of(call.launch);
  if (const auto found = plans_.find(key); found != plans_.end())
    return found->second.is_refused ? nullptr : &found->second;
  if (plans_.size() == kMostPlans) return nullptr;
  Plan& plan = plans_[key];
  plan.own_carveout_percent = call.carveout_percent;
  plan.facts = throttle_->facts_of(call);
  context_.collector.begin_experiment(key, {plan.facts.resident_blocks, throttle_->sms()});
  return &plan;
}

// The nearest point of each experiment comes first, for kernels that are launched only a few times.
std::vector<Experimenter::Point> Experimenter::points_for(const LaunchCall& call, const LaunchFacts& facts) {
  const BlockNeeds needs = needs_of(call, facts);
  const auto count = [&](std::int64_t shared_bytes, int percent) {
    const std::tuple shape(needs.threads, shared_bytes, percent);
    if (!counted_residents_.contains(shape))
      counted_residents_[shape] = throttle_->count_resident(needs.threads, shared_bytes, percent);
    return counted_residents_[shape];
  };
  const std::vector<Padding> paddings =
      block_ladder(throttle_->architecture(), needs, facts.resident_blocks, facts.resident_blocks, count);
  const std::vector<int> partitions = throttle_->partitions();
  std::vector<Point> points;
  for (std::size_t step = 0; step < std::max(paddings.size(), partitions.size()); ++step) {
    if (step < paddings.size()) points.push_back({{paddings[step].blocks_per_sm, throttle_->sms()}, paddings[step]});
    if (step < partitions.size()) points.push_back({{facts.resident_blocks, partitions[step]}});
  }
  return points;
}

std::optional<LaunchOverride> Experimenter::before_launch(const LaunchCall& call, CallInfo& info) {
  ++quiet_launches_;
  ++repeating_launches_;
  try {
    Plan* plan = plan_for(call);
    if (plan == nullptr || call.carveout_percent != plan->own_carveout_percent ||
        (plan->launches_by_site.size() == kMostSites && !plan->launches_by_site.contains(call.launch.site)))
      return std::nullopt;
    std::int64_t& number = plan->launches_by_site[call.launch.site];
    if (plan->points && number >= launches_in_experiment(plan->points->size())) return std::nullopt;
    // Each call is judged by itself, since the same kernel may be launched in other ways.
    const std::optional<NoExperiment> objection = context_.collector.experiments_us() > kMostAddedUs
                                                      ? NoExperiment::out_of_time
                                                      : objection_to(call, plan->facts);
    if (objection) {
      refuse(call, *objection);
      return std::nullopt;
    }
    if (!plan->points && point_of_launch(number, 1)) {
      if (!context_.wait_until_idle()) return std::nullopt;
      context_.pause_for([&] { plan->points = points_for(call, plan->facts); });
      if (plan->points->empty()) refuse(call, NoExperiment::refused);
    }
    if (number > 0 && has_other_streams_ && !context_.wait_until_idle()) return std::nullopt;
    has_other_streams_ = has_other_streams_ && number == 0;
    const auto chosen = point_of_launch(number, plan->points ? plan->points->size() : 0);
    if (number++ == 0) return std::nullopt;  // It warms the caches.
    quiet_launches_ = 0;
    if (!plan->points || number <= launches_in_experiment(plan->points->size(), 1)) repeating_launches_ = 0;
    if (!chosen) {
      info.point = {plan->facts.resident_blocks, throttle_->sms()};
      time_alone(true);
      return std::nullopt;
    }
    const Point& point = (*plan->points)[*chosen];
    const LaunchOverride launch_override =
        point.padding ? throttle_->pad(call, *point.padding) : throttle_->confine(call, point.resources.sms);
    time_alone(true);
    info.point = point.resources;
    info.throttling = point.padding ? Throttling::padded_shared_memory : Throttling::fewer_sms;
    return launch_override;
  } catch (const Error& error) {
    refuse(call, NoExperiment::refused);
    context_.collector.add_note(
        concat("An experiment was refused, and its launch ran as written: ", error.what(), "."));
    return std::nullopt;
  }
}

void Experimenter::saw_launch(std::optional<Handle> stream) {
  has_other_streams_ |= !stream || (last_stream_ && stream != last_stream_);
  last_stream_ = stream;
}

void Experimenter::after_launch(const LaunchCall& call, bool failed) {
  if (failed) {
    refuse(call, NoExperiment::refused);
    context_.collector.add_note("An experiment was refused, and its launch ran as written.");
  }
  time_alone(false);
  throttle_->restore(call);
}

}  // namespace warpbound

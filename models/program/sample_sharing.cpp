#include "models/program/sample_sharing.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

// A launch may start a little before the last one's end; more overlap than this makes the two concurrent.
constexpr double kMostOverlap = 0.1;
constexpr double kMostOverlapNs = 1500;
// A sample is a kernel's own where other work fills at most this much of its busy time.
constexpr double kOwnShare = 0.9;
constexpr int kRefinements = 12;

// One piece of work within one sample.
struct Slice {
  std::size_t sample;
  std::size_t owner;
  double time_us;
};

double length_us(const Sample& sample) { return microseconds(sample.end_ns - sample.start_ns); }

// `work` is sorted by its starts.
std::vector<bool> find_concurrent(const std::vector<RunningWork>& work) {
  std::vector<double> overlap_ns(work.size());
  for (std::size_t first = 0; first < work.size(); ++first) {
    for (std::size_t second = first + 1; second < work.size() && work[second].start_ns < work[first].end_ns; ++second) {
      const auto shared =
          static_cast<double>(std::min(work[first].end_ns, work[second].end_ns) - work[second].start_ns);
      overlap_ns[first] += shared;
      overlap_ns[second] += shared;
    }
  }
  std::vector<bool> concurrent(work.size());
  for (std::size_t index = 0; index < work.size(); ++index) {
    const auto length_ns = static_cast<double>(work[index].end_ns - work[index].start_ns);
    concurrent[index] = overlap_ns[index] > std::max(kMostOverlap * length_ns, std::min(kMostOverlapNs, length_ns / 2));
  }
  return concurrent;
}

// Each sample's amount goes to its slices in proportion to their owners' rates, which are then estimated again from
// those shares (expectation-maximisation). A short kernel thus does not inherit the traffic of a busy neighbour.
std::vector<double> share_counter(const std::vector<Sample>& samples, const std::vector<Slice>& slices,
                                  const std::vector<double>& times_us, Counter counter) {
  const bool is_a_share = is_share(counter);
  std::vector<double> amounts = times_us;
  std::vector<double> expected(samples.size());
  for (int round = 0; round < kRefinements; ++round) {
    const auto weight = [&](const Slice& slice) {
      return amounts[slice.owner] / times_us[slice.owner] * slice.time_us;
    };
    std::fill(expected.begin(), expected.end(), 0);
    for (const Slice& slice : slices) expected[slice.sample] += weight(slice);
    std::vector<double> refined(amounts.size());
    for (const Slice& slice : slices) {
      const Sample& sample = samples[slice.sample];
      const double amount = sample.counters.or_zero(counter) * (is_a_share ? length_us(sample) : 1);
      if (expected[slice.sample] > 0) refined[slice.owner] += amount * weight(slice) / expected[slice.sample];
    }
    amounts = std::move(refined);
  }
  // What belongs to a neighbour shrinks with every round, but never vanishes by itself.
  constexpr double nothing = 1e-6;
  for (double& amount : amounts) amount = amount < nothing ? 0 : amount;
  return amounts;
}

// The clock runs whether or not anything else does.
std::vector<double> share_cycles(const std::vector<Sample>& samples, const std::vector<Slice>& slices,
                                 std::size_t owners) {
  std::vector<double> cycles(owners);
  for (const Slice& slice : slices) {
    const Sample& sample = samples[slice.sample];
    cycles[slice.owner] += sample.counters.or_zero(Counter::cycles) * slice.time_us / length_us(sample);
  }
  return cycles;
}

}  // namespace

void SampledWork::add(const SampledWork& more) {
  for (const auto& [counter, amount] : more.amounts) {
    const auto found = std::find_if(amounts.begin(), amounts.end(),
                                    [wanted = counter](const auto& entry) { return entry.first == wanted; });
    (found != amounts.end() ? *found : amounts.emplace_back(counter, 0)).second += amount;
  }
  time_us += more.time_us;
  own_us += more.own_us;
  interval_us = std::max(interval_us, more.interval_us);
  launches += more.launches;
  concurrent_launches += more.concurrent_launches;
}

Counters SampledWork::counters_for(double launch_us) const {
  Counters counters;
  counters.source = CounterSource::sampled;
  for (const auto& [counter, amount] : amounts)
    counters[counter] = is_share(counter) ? std::min(1.0, amount / time_us) : amount / time_us * launch_us;
  counters[Counter::duration_us] = launch_us;
  return counters;
}

Sampling SampledWork::summary() const { return {launches, time_us / interval_us, interval_us, own_us / time_us}; }

std::vector<Sample> regular_samples(std::vector<Sample> samples) {
  constexpr double most_deviation = 0.3;
  if (samples.empty()) return samples;
  std::vector<double> lengths_us(samples.size());
  std::transform(samples.begin(), samples.end(), lengths_us.begin(), length_us);
  const double usual_us = quantile(lengths_us, 0.5);
  std::erase_if(samples, [&](const Sample& sample) {
    return std::abs(length_us(sample) - usual_us) >= most_deviation * usual_us;
  });
  return samples;
}

std::vector<SampledWork> share_out(const std::vector<Sample>& samples, std::vector<RunningWork> work,
                                   std::size_t owners) {
  std::vector<SampledWork> shares(owners);
  if (samples.empty()) return shares;
  std::sort(work.begin(), work.end(),
            [](const RunningWork& a, const RunningWork& b) { return a.start_ns < b.start_ns; });
  const std::vector<bool> concurrent = find_concurrent(work);

  // Work whose share is not kept gets an owner of its own, after the real ones.
  std::vector<Slice> slices;
  std::vector<double> times_us(owners);
  std::vector<double> busy_us(samples.size());
  for (std::size_t index = 0; index < work.size(); ++index) {
    const RunningWork& item = work[index];
    auto sample = std::partition_point(samples.begin(), samples.end(),
                                       [&](const Sample& each) { return each.end_ns <= item.start_ns; });
    if (sample == samples.end() || sample->start_ns >= item.end_ns || item.end_ns <= item.start_ns) continue;
    if (item.owner) ++(concurrent[index] ? shares[*item.owner].concurrent_launches : shares[*item.owner].launches);
    const std::size_t owner = item.owner && !concurrent[index] ? *item.owner : times_us.size();
    times_us.resize(std::max(times_us.size(), owner + 1));
    for (; sample != samples.end() && sample->start_ns < item.end_ns; ++sample) {
      const double time_us =
          static_cast<double>(std::min(item.end_ns, sample->end_ns) - std::max(item.start_ns, sample->start_ns)) / 1000;
      slices.push_back({static_cast<std::size_t>(sample - samples.begin()), owner, time_us});
      times_us[owner] += time_us;
      busy_us[slices.back().sample] += time_us;
    }
  }
  for (const Slice& slice : slices) {
    if (slice.owner >= owners) continue;
    SampledWork& share = shares[slice.owner];
    share.time_us += slice.time_us;
    share.own_us += slice.time_us >= kOwnShare * busy_us[slice.sample] ? slice.time_us : 0;
    share.interval_us = std::max(share.interval_us, length_us(samples[slice.sample]));
  }
  for (const Counter counter : all_of<Counter>()) {
    if (!samples.front().counters.has(counter)) continue;
    const std::vector<double> amounts = counter == Counter::cycles ? share_cycles(samples, slices, times_us.size())
                                                                   : share_counter(samples, slices, times_us, counter);
    for (std::size_t owner = 0; owner < owners; ++owner) {
      if (times_us[owner] > 0) shares[owner].amounts.emplace_back(counter, amounts[owner]);
    }
  }
  return shares;
}

}  // namespace warpbound

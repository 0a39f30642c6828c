#include "models/queueing/shares.hpp"

#include <algorithm>
#include <cmath>

#include "models/queueing/solver.hpp"
#include "models/queueing/wave.hpp"

namespace warpbound {

bool grid_is_small(const Subject& subject) {
  constexpr double most_places_filled = 0.75;
  return static_cast<double>(subject.blocks) < most_places_filled * static_cast<double>(subject.wave_blocks());
}

Shares shares_of(const Subject& subject, const Demand& demand) {
  // Wide enough to show a second unit that is just behind the first.
  constexpr double step = 1.08;
  constexpr double negligible = 0.05;  // of the busiest unit's time
  const auto follows = [&](auto scale) {
    const auto time_us = [&](double factor) {
      Demand changed = demand;
      scale(changed, factor);
      return predicted_time_us(changed, subject.device, subject.blocks_per_sm);
    };
    return std::max(0.0, time_us(step) - time_us(1 / step)) / (step - 1 / step);
  };

  Shares shares;
  const bool is_small = grid_is_small(subject);
  for (const Unit unit : all_of<Unit>()) {
    if (demand.time_of(unit) <= negligible * demand.time_of(demand.busiest())) continue;
    shares[subject.leaves_most_sms_idle() && in_sm(unit) ? Limiter::small_grid : limiter_of(unit)] +=
        follows([&](Demand& changed, double factor) { changed.scale_unit(unit, factor); });
  }
  const double waiting_us = follows([](Demand& changed, double factor) { changed.block_us *= factor; });
  if (is_small) {
    shares[Limiter::small_grid] += waiting_us + kLaunchOverheadUs;
  } else {
    // The demand's wait for memory includes what a barrier adds to it.
    const double own = std::max(0.0, 1 - demand.turnaround - demand.barrier_wait);
    const double memory = own * std::min(1.0, demand.memory_wait / std::max(1e-9, 1 - demand.turnaround));
    shares[Limiter::memory_latency] += waiting_us * memory;
    shares[Limiter::barrier] += waiting_us * demand.barrier_wait;
    shares[Limiter::execution_latency] += waiting_us * (own - memory);
    shares[Limiter::block_launch] += waiting_us * demand.turnaround + kLaunchOverheadUs;
  }

  double sum = 0;
  for (const double share : shares.values) sum += share;
  for (double& share : shares.values) share /= sum;
  return shares;
}

std::optional<double> headroom_of(const Reduction& reduction) {
  const Demand& demand = reduction.demand;
  double work_us = pipes_together_us(demand);
  for (const Unit unit : all_of<Unit>()) {
    if (unit != Unit::block_start)
      work_us = std::max({work_us, demand.time_of(unit), reduction.counted_busy_us[unit].value_or(0)});
  }
  if (work_us <= 0) return std::nullopt;
  return std::max(1.0, reduction.time_us / (kLaunchOverheadUs + work_us));
}

}  // namespace warpbound

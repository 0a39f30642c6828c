#include "models/queueing/solver.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/arithmetic.hpp"
#include "models/data/fitted_constants.hpp"
#include "models/queueing/wave.hpp"

namespace warpbound {
namespace {

// A unit's share of the period stays below 1, where its queue would be endless.
constexpr double kFullest = 0.998;
// Fitting cuts no lifetime to less than this share of its estimate.
constexpr double kLeastLife = 0.02;
// The most that fitting changes a unit's odds of being busy, as a logarithm: enough to go from a third to kFullest.
constexpr double kWidestStep = 7;

// The factor on the time of a unit with this `busy` share that multiplies its odds of being busy by exp(step).
double fuller(double busy, double step) { return std::exp(step) / (1 - busy + busy * std::exp(step)); }

// Fits a demand to a wave of known length.
class Reconciler {
 public:
  Reconciler(const Ceilings& device, std::int64_t blocks, double period_us)
      : device_(device), blocks_(blocks), period_us_(period_us) {}

  [[nodiscard]] Demand fitted(Demand demand, double lifetime_uncertainty) const {
    fit_ceilings(demand);
    const Wave wave = wave_of(demand);
    const double life_us = wave.unqueued_us();
    const double room_us = std::max(period_us_ - life_us, 0.0);
    const double sm_us = std::min(wave.sm_wait_us(period_us_), room_us);
    const double memory_us = std::min(wave.memory_wait_us(period_us_), room_us);
    const auto near_ceiling = [&](double error, double floor_us) {
      return std::pow(error * std::pow(floor_us / period_us_, fitted::kNearnessPower) * period_us_, 2);
    };
    const double of_life = std::pow(lifetime_uncertainty * life_us, 2);
    const double of_sm = near_ceiling(fitted::kErrorAtSmCeiling, wave.sm_floor_us());
    const double of_starts = near_ceiling(fitted::kErrorAtSmCeiling, wave.start_floor_us());
    const double of_memory = std::pow(fitted::kMemoryWaitError * memory_us, 2) +
                             near_ceiling(fitted::kErrorAtMemoryCeiling, wave.memory_floor_us());

    // Least squares: each part takes of what is unexplained in proportion to its variance.
    const double each = (period_us_ - life_us - sm_us - memory_us - wave.start_wait_us(period_us_)) /
                        (of_life + of_sm + of_memory + of_starts);
    demand.block_us *= std::max(kLeastLife, 1 + each * of_life / life_us);
    return with_memory_wait(with_sm_wait(demand, sm_us + each * of_sm), memory_us + each * of_memory);
  }

 private:
  [[nodiscard]] Wave wave_of(const Demand& demand) const { return {demand, device_, blocks_}; }

  // No unit can be busy for longer than the wave took.
  void fit_ceilings(Demand& demand) const {
    const auto cut = [&](double floor_us) {
      return floor_us > kFullest * period_us_ ? kFullest * period_us_ / floor_us : 1;
    };
    Demand apart = demand;
    apart.interference = 0;
    demand.scale_sm_units(cut(wave_of(apart).sm_floor_us()));
    demand.interference *= cut(wave_of(demand).sm_floor_us());
    demand.scale_unit(Unit::dram, cut(wave_of(demand).dram_us()));
    demand.scale_unit(Unit::l2, cut(wave_of(demand).memory_floor_us()));
    demand.scale_unit(Unit::block_start, cut(wave_of(demand).start_floor_us()));
  }

  [[nodiscard]] Demand with_sm_wait(const Demand& demand, double wait_us) const {
    const double busy = wave_of(demand).sm_floor_us() / period_us_;
    return meeting(wait_us, &Wave::sm_wait_us, [&](double step) {
      Demand changed = demand;
      // An SM's units are counted almost exactly, so a shorter wait can only mean that the warps collide less.
      if (step < 0) {
        changed.randomness *= std::exp(step);
      } else {
        changed.interference *= fuller(busy, step);
        changed.busy_us[Unit::l1_shared] *= fuller(busy, step);
      }
      return changed;
    });
  }

  [[nodiscard]] Demand with_memory_wait(const Demand& demand, double wait_us) const {
    const Wave wave = wave_of(demand);
    const double busy = wave.memory_floor_us() / period_us_;
    const Unit unit = wave.dram_us() >= wave.memory_floor_us() ? Unit::dram : Unit::l2;
    const double most = 1 + fitted::kCeilingFallOfAWait * std::pow(wait_us / period_us_, 2);
    return meeting(wait_us, &Wave::memory_wait_us, [&](double step) {
      Demand changed = demand;
      changed.scale_unit(unit, std::clamp(fuller(busy, step), fitted::kLeastMemoryTime, most));
      return changed;
    });
  }

  // The change at which `wait` comes nearest to `wait_us`; none if that would hardly move the period.
  template <class Change>
  Demand meeting(double wait_us, double (Wave::*wait)(double) const, Change change) const {
    constexpr double noticeable = 0.005;
    const auto wait_at = [&](double step) { return (wave_of(change(step)).*wait)(period_us_); };
    const double step = bisect(-kWidestStep, kWidestStep, 14, [&](double trial) { return wait_at(trial) > wait_us; });
    return change(std::abs(wait_at(step) - wait_at(0)) > noticeable * period_us_ ? step : 0);
  }

  const Ceilings& device_;
  std::int64_t blocks_;
  double period_us_;
};

}  // namespace

double predicted_time_us(const Demand& demand, const Ceilings& device, int blocks_per_sm) {
  const std::int64_t wave = wave_size(blocks_per_sm, device.sms, demand.clustering);
  const std::int64_t full_waves = demand.blocks / wave;
  const std::int64_t tail = demand.blocks % wave;
  const auto period_us = [&](std::int64_t blocks) { return Wave(demand, device, blocks).period_us(); };
  return kLaunchOverheadUs + (full_waves > 0 ? static_cast<double>(full_waves) * period_us(wave) : 0) +
         (tail > 0 ? period_us(tail) : 0);
}

Demand reconciled(const Demand& prior, const Ceilings& device, int blocks_per_sm, double measured_us,
                  double lifetime_uncertainty) {
  const std::int64_t blocks = std::min(prior.blocks, wave_size(blocks_per_sm, device.sms, prior.clustering));
  const auto running_us = [&](const Demand& demand) {
    return predicted_time_us(demand, device, blocks_per_sm) - kLaunchOverheadUs;
  };
  // The overhead is a constant of the model, which a launch of a few microseconds can undercut.
  constexpr double least_running_us = 0.5;
  const double wanted_us = std::max(least_running_us, measured_us - kLaunchOverheadUs);
  // What the tail adds depends on the demand, and so takes a second round.
  Demand demand = prior;
  for (int round = 0; round < 2; ++round) {
    const double waves = running_us(demand) / Wave(demand, device, blocks).period_us();
    demand = Reconciler(device, blocks, wanted_us / waves).fitted(prior, lifetime_uncertainty);
  }

  // What the queues could not take goes to the lifetime, and the last of it to all times alike.
  constexpr double near_enough = 0.005;
  const double fitted_us = demand.block_us;
  const double stretch = bisect(-3, 9, 16, [&](double trial) {
    demand.block_us = fitted_us * std::exp(trial);
    return running_us(demand) > wanted_us * (trial > 0 ? 1 - near_enough : 1 + near_enough);
  });
  demand.block_us = fitted_us * std::exp(stretch);
  const double rest = wanted_us / running_us(demand);
  demand.block_us *= rest;
  for (const Unit unit : all_of<Unit>()) demand.scale_unit(unit, rest);
  return demand;
}

}  // namespace warpbound

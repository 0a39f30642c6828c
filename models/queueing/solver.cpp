#include "models/queueing/solver.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

// L2's slices serve all SMs, so bursts from one SM average out.
constexpr double kL2Randomness = 0.25;
// The block scheduler serves at a fixed rate, which halves the wait of a random server (Pollaczek-Khinchine).
constexpr double kBlockStartRandomness = 0.6;
// The relative change in a unit's busy time that is as surprising as one standard error in the lifetime. Scattered
// access lowers the memory system's ceilings in ways that counters miss; an SM's units are counted almost exactly.
constexpr double kMemoryCeilingDoubt = 0.015;
constexpr double kSmCeilingDoubt = 0.003;
constexpr double kHigherCeilingDoubt = 0.001;

// Mean value analysis (Schweitzer): how long one of `customers` waits for the others at a unit, in each period.
double waiting_us(double busy_us, double customers, double period_us) {
  const double others_busy = busy_us / period_us * (customers - 1) / customers;
  return busy_us / customers * others_busy / (1 - others_busy);
}

// How long `blocks` take that are all resident together.
double wave_us(const Demand& demand, const Ceilings& device, std::int64_t blocks) {
  const auto per_sm = static_cast<double>(divide_up(blocks, device.sms));
  const double gpu_share = static_cast<double>(blocks) / static_cast<double>(demand.blocks);
  const double sm_share = per_sm * device.sms / static_cast<double>(demand.blocks);

  double math = 0;  // Pipes are fed by the same issue port, so only the busiest of them has a queue.
  for (const Unit unit : all_of<Unit>()) {
    if (executes_instructions(unit)) math = std::max(math, demand.busy_us[unit] * sm_share);
  }
  const double l1 = demand.busy_us[Unit::l1_shared] * sm_share;
  const double l2 = demand.busy_us[Unit::l2] * gpu_share;
  const double dram = demand.busy_us[Unit::dram] * gpu_share;
  const double starts = demand.busy_us[Unit::block_start] * gpu_share;

  const double warps = per_sm * demand.warps_per_block;
  const double customers = demand.synchronized ? per_sm : warps;
  const auto lifetime_us = [&](double period) {
    const double growth = device.dram_latency_growth(dram / period, demand.read_share, demand.sectors_per_wait);
    return demand.block_us * (1 + demand.memory_wait * growth) + kL2Randomness * waiting_us(l2, warps, period) +
           demand.randomness * (waiting_us(l1, customers, period) + waiting_us(math, customers, period)) +
           kBlockStartRandomness * waiting_us(starts, per_sm, period);
  };
  // Little's Law closes the loop: a wave takes one lifetime, and the lifetime depends on how busy that keeps the units.
  const double floor = std::max({demand.block_us, math, l1, l2, dram, starts, 1e-9});
  return bisect(floor, 8 * floor, 26, [&](double period) { return lifetime_us(period) <= period; });
}

}  // namespace

double predicted_time_us(const Demand& demand, const Ceilings& device, int blocks_per_sm) {
  const std::int64_t wave = wave_size(blocks_per_sm, device.sms, demand.clustering);
  const std::int64_t full_waves = demand.blocks / wave;
  const std::int64_t tail = demand.blocks % wave;
  return kLaunchOverheadUs + (full_waves > 0 ? static_cast<double>(full_waves) * wave_us(demand, device, wave) : 0) +
         (tail > 0 ? wave_us(demand, device, tail) : 0);
}

double sensitivity(const Demand& demand, const Ceilings& device, int blocks_per_sm, Unit unit) {
  constexpr double step = 1.02;
  Demand slower = demand;
  slower.busy_us[unit] *= step;
  return std::log(predicted_time_us(slower, device, blocks_per_sm) / predicted_time_us(demand, device, blocks_per_sm)) /
         std::log(step);
}

Demand reconciled(const Demand& estimate, const Ceilings& device, int blocks_per_sm, double measured_us,
                  double lifetime_uncertainty) {
  constexpr double widest_log_change = 9;
  const Unit busiest = estimate.busiest();
  const double lower_ceiling_doubt = in_memory_system(busiest) ? kMemoryCeilingDoubt : kSmCeilingDoubt;

  struct Fit {
    Demand demand;
    double surprise;
  };
  // `tilt` trades lifetime against busy time; the scale that both share then follows from the measurement.
  const auto fit_at = [&](double tilt) {
    const auto scaled = [&](double scale) {
      Demand demand = estimate;
      demand.block_us *= std::exp(scale - tilt);
      demand.busy_us[busiest] *= std::exp(scale + tilt);
      return demand;
    };
    const double scale = bisect(-widest_log_change, widest_log_change, 24, [&](double trial) {
      return predicted_time_us(scaled(trial), device, blocks_per_sm) > measured_us;
    });
    const double busy_change = scale + tilt;
    return Fit{scaled(scale),
               std::pow((scale - tilt) / lifetime_uncertainty, 2) +
                   std::abs(busy_change) / (busy_change > 0 ? lower_ceiling_doubt : kHigherCeilingDoubt)};
  };
  constexpr double probe = 1e-3;
  const double tilt =
      bisect(-3, 3, 14, [&](double trial) { return fit_at(trial + probe).surprise > fit_at(trial - probe).surprise; });
  const Fit traded = fit_at(tilt);

  // With one block per SM nothing queues, and the sharp knee gives the search a second minimum. The other one leaves
  // the busy time as counted.
  Demand slower = estimate;
  const double stretch = bisect(-widest_log_change, widest_log_change, 24, [&](double trial) {
    slower.block_us = estimate.block_us * std::exp(trial);
    return predicted_time_us(slower, device, blocks_per_sm) > measured_us;
  });
  const bool explains = std::abs(predicted_time_us(slower, device, blocks_per_sm) / measured_us - 1) < probe;
  return explains && std::pow(stretch / lifetime_uncertainty, 2) < traded.surprise ? slower : traded.demand;
}

}  // namespace warpbound

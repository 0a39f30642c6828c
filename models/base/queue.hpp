#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace warpbound {

// A queueing delay as a function of the period, which is the time of one wave of warps. The delay falls as the period
// grows, and has no bound as the period falls to `endless_at_us`.
struct Queue {
  static constexpr double kLeastRoom = 1e-9;  // As a share of the period, this keeps the divisor above 0.

  double weight = 0;  // The unit is square microseconds.
  double endless_at_us = 0;

  [[nodiscard]] double wait_us(double period_us) const {
    return weight / std::max(period_us - endless_at_us, kLeastRoom * period_us);
  }
};

// Schweitzer's mean value analysis gives the wait of one of `customers` at a unit that together they keep busy for
// `busy_us`.
inline Queue queue_at(double busy_us, double customers, double randomness) {
  if (customers <= 1) return {};
  const double own_us = busy_us / customers;
  return {randomness * own_us * (busy_us - own_us), busy_us - own_us};
}

// Solves period = `unqueued_us` + the queues' waits at that period, and returns at least `floor_us`. That must be above
// 0, and no less than any queue's `endless_at_us`. Each round replaces the queues with a single one that has the same
// wait, slope and largest pole, and solves for that exactly. Newton's method would converge slowly near saturation.
inline double balanced_period_us(double unqueued_us, std::span<const Queue> queues, double floor_us) {
  constexpr int most_rounds = 40;  // It takes three or four.
  constexpr double near_enough = 1e-6;
  double endless_at_us = 0;
  for (const Queue& queue : queues) endless_at_us = std::max(endless_at_us, queue.endless_at_us);
  double room_us = std::max(floor_us, unqueued_us) * 1.1 - endless_at_us;
  for (int round = 0; round < most_rounds; ++round) {
    double wait_us = 0;
    double slope = 0;
    for (const Queue& queue : queues) {
      const double inverse = 1 / (room_us + (endless_at_us - queue.endless_at_us));
      wait_us += queue.weight * inverse;
      slope += queue.weight * inverse * inverse;
    }
    // This solves room = rest + weight / room.
    const double weight = slope * room_us * room_us;
    const double rest_us = unqueued_us + wait_us - slope * room_us - endless_at_us;
    const double before_us = room_us;
    room_us = std::max(Queue::kLeastRoom * floor_us, (rest_us + std::sqrt(rest_us * rest_us + 4 * weight)) / 2);
    if (std::abs(room_us - before_us) < near_enough * floor_us) break;
  }
  return std::max(floor_us, endless_at_us + room_us);
}

}  // namespace warpbound

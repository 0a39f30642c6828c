#pragma once

#include <rapidcheck.h>

#include <cmath>

#include "reports/json/numbers_in.hpp"
#include "tests/models/samples.hpp"

// Each draws from the running property, so a failing case shrinks and is printed.
namespace warpbound::draw {

// Both ends included, and the whole range from the first case on.
inline int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}
inline bool chance(int one_in) { return between(1, one_in) == one_in; }
inline double share() { return between(0, 100) / 100.0; }
inline double magnitude(int least_power, int most_power) {
  return std::pow(10, between(10 * least_power, 10 * most_power) / 10.0);
}

template <class Items>
auto one_of(const Items& items) {
  return items[between(0, static_cast<int>(items.size()) - 1)];
}

inline Demand demand() {
  Demand demand{.block_us = magnitude(-1, 3),
                .memory_wait = share(),
                .blocks = std::llround(magnitude(0, 6)),
                .warps_per_block = between(1, 32),
                .read_share = share(),
                .synchronized = chance(2),
                .randomness = share()};
  for (double& busy_us : demand.busy_us.values) busy_us = chance(3) ? 0 : magnitude(-1, 4);
  return demand;
}

// One that a GPU could give.
inline Observation launch() {
  using namespace sample;
  Observation launch =
      one_of(std::vector{healthy(), stalled_on(Counter::stall_memory), stalled_on(Counter::stall_barrier),
                         saturating(Counter::fma_busy), described(4), described(64), short_blocks(32)});
  launch.name = launch.demangled = one_of(std::array{"copy", "scale(float*)", "gemm<8>"});
  launch.resources.registers = between(16, 128);
  launch.resources.spill_store_bytes = 8 * between(0, 2);
  launch.launch.dynamic_shared_bytes = kKiB * between(0, 48);
  launch.launch.block = Dim3{between(1, 512), 1, 1};
  if (chance(2)) launch.launch.grid = Dim3{std::llround(magnitude(0, 6)), 1, 1};
  return launch;
}

inline Report report() {
  std::vector<Observation> launches(between(1, 3));
  std::ranges::generate(launches, launch);
  return sample::report_of(launches);
}

}  // namespace warpbound::draw

namespace warpbound {

// JSON would hide them, as null.
template <class Value>
std::vector<std::string> non_finite_keys(Value value) {
  std::vector<std::string> keys;
  for_numbers_in(value, [&](std::string_view key, auto number) {
    if (!std::isfinite(number)) keys.emplace_back(key);
  });
  return keys;
}

}  // namespace warpbound

#pragma once

#include "models/assessment.hpp"

// Each remedy looks for one fault and says what the demand would be without it.
namespace warpbound {

struct Patient {
  const Subject& subject;
  const Reduction& reduction;
  const Assessment& assessment;

  [[nodiscard]] const Counters& counters() const { return subject.observation.counters; }
  [[nodiscard]] const Demand& demand() const { return reduction.demand; }
};

struct Remedy {
  std::string id;
  std::string message;
  Demand demand;
  std::optional<int> blocks_per_sm;  // where the change alters it
  std::string stall;                 // the sampled reason that shows where in the source it is
};

// The launch's shape.
std::optional<Remedy> enlarge_grid(const Patient& patient);
std::optional<Remedy> fill_tail_wave(const Patient& patient);
std::optional<Remedy> merge_short_blocks(const Patient& patient);
std::optional<Remedy> fill_partial_warps(const Patient& patient);

// Its memory accesses.
std::optional<Remedy> widen_loads(const Patient& patient);
std::optional<Remedy> coalesce(const Patient& patient);
std::optional<Remedy> avoid_bank_conflicts(const Patient& patient);
std::optional<Remedy> avoid_local_memory(const Patient& patient);
std::optional<Remedy> stop_thrashing(const Patient& patient);

// Its instructions.
std::optional<Remedy> converge_warps(const Patient& patient);
std::optional<Remedy> thin_out_barriers(const Patient& patient);
std::optional<Remedy> use_single_precision(const Patient& patient);

// Multiplies the part of the block lifetime that `share` stands for by `factor`, and restates all the shares.
void scale_wait(Demand& demand, double share, double factor);
void scale_memory_wait(Demand& demand, double factor);

// The same work in `blocks` blocks, each thread doing more or less of it.
Demand regridded(Demand demand, std::int64_t blocks);

}  // namespace warpbound

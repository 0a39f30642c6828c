#pragma once

#include <optional>
#include <string>

#include "models/queueing/reduction.hpp"

namespace warpbound {

struct Patient {
  const Subject& subject;
  const Reduction& reduction;
  const Assessment& assessment;

  [[nodiscard]] const Counters& counters() const { return subject.counters(); }
  [[nodiscard]] const Demand& demand() const { return reduction.demand; }
};

// The launch as it would be without one fault.
struct Treatment {
  Demand demand;
  std::string stall;                   // the sampled reason that shows where in the source the fault is
  std::optional<int> blocks_per_sm;    // where the change alters it
  std::optional<LineCost> cost;        // what shows the line in a simulation
  std::optional<double> most_speedup;  // where the change gains more than the fault can cost
};

template <class Figures>
struct Fault {
  Figures figures;
  Treatment treatment;
};

// What an examination returns: unset where the launch does not have the fault.
template <class Figures>
using Diagnosed = std::optional<Fault<Figures>>;

// Multiplies the part of the block lifetime that `share` stands for by `factor`, and restates all the shares.
void scale_wait(Demand& demand, double share, double factor);
void scale_memory_wait(Demand& demand, double factor);

// Multiplies the part of the lifetime that is spent on instructions and their results.
void scale_execution(Demand& demand, double factor);

// The time that DRAM needs for `bytes` of streaming traffic.
double streaming_us(const Patient& patient, double bytes);
double global_sectors(const Counters& counters);

// How long L1 takes for this many wavefronts, of which it passes one a cycle.
double wavefronts_us(const Patient& patient, double wavefronts);

// The warp instructions that kept a pipe of so many lanes busy for this share of the launch.
double instructions_at(const Patient& patient, Counter busy, double lanes);

// The same work in `blocks` blocks, each thread doing more or less of it.
Demand regridded(Demand demand, std::int64_t blocks);

}  // namespace warpbound

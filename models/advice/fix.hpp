#pragma once

#include <optional>
#include <string>

#include "models/queueing/estimate.hpp"

namespace warpbound {

// A warp that makes this many loads is taken to run a loop.
constexpr double kLoadsOfALoop = 4;

constexpr double kWidestLoadBytes = 16;  // of one thread
constexpr int kMostRegisters = 255;      // that an instruction can address

// What the search for faults may read. The assessment has its verdict and figures, but no findings yet.
struct FindingContext {
  const Workload& workload;
  const Estimate& estimate;
  const Assessment& assessment;

  [[nodiscard]] const Counters& counters() const { return workload.counters(); }
  [[nodiscard]] const Demand& demand() const { return estimate.demand; }
};

// The launch as it would be without one fault.
struct Fix {
  Demand demand;
  std::string stall;                   // the sampled reason that shows where in the source the fault is
  std::optional<int> blocks_per_sm;    // where the change alters it
  std::optional<LineCost> cost;        // what shows the line in a simulation
  std::optional<double> most_speedup;  // where the change gains more than the fault can cost
  Suggestion change;                   // the values to try, as far as they are known
  // True if the compiler makes other code without the fault, so that advice on this code is of no use.
  bool comes_first = false;
};

// A fault that a launch has: the figures that show it, and the launch without it.
template <class Figures>
struct Fault {
  Figures figures;
  Fix fix;
};

// The solver's gain from a fix, before any cap.
double speedup_of(const FindingContext& context, const Fix& fix);

// Multiplies the part of the block lifetime that `share` stands for by `factor`, and restates all the shares.
void scale_wait(Demand& demand, double share, double factor);
void scale_memory_wait(Demand& demand, double factor);

// Multiplies the part of the lifetime that is spent on instructions and their results.
void scale_execution(Demand& demand, double factor);

// Fitting to the measured time slows DRAM and L2 for an awkward pattern of accesses. This takes that back.
void restore_streaming(const FindingContext& context, Demand& demand);

// Each wait is for `factor` times as many sectors, which also find more of DRAM's pages open.
void widen_loads(const FindingContext& context, Demand& demand, double factor);

// The time that DRAM needs for `bytes` of streaming traffic.
double streaming_us(const FindingContext& context, double bytes);
// The size of the data: what a simulation saw touched, or else the buffers. It is 0 where neither is known.
double data_bytes(const Observation& observation);
double global_sectors(const Counters& counters);

// What a change makes of a block. The rest stays as it is.
struct ChangedBlock {
  std::optional<int> threads;
  std::optional<int> registers;
  std::optional<double> shared_bytes;
};
int blocks_per_sm_with(const Workload& workload, const ChangedBlock& block);

// A tile's sums live in registers. Returns those that a thread would need with `growth` times as many sums.
int registers_with_more_sums(const Workload& workload, double growth);

// Whether the grid was sized for the GPU rather than for the work, so that each block loops over tiles.
bool is_persistent(const Workload& workload);

// In a simulation, the access that leads in a cost. Otherwise null.
const LineAccess* worst_access(const FindingContext& context, LineCost cost);

// What the lines of a simulation are blamed for together, or 0.
double simulated_cost(const FindingContext& context, LineCost cost);

// Whether its threads have the most registers that ptxas gives.
bool has_all_registers(const Workload& workload);

// The sectors of local memory that were loaded and stored. Where they were not counted, a kernel with far more loads
// than global ones is taken to spill if it has a stack or, where that is not known, all the registers there are.
double local_sectors(const Workload& workload);

// How long L1 takes for this many wavefronts, of which it passes one a cycle.
double wavefronts_us(const FindingContext& context, double wavefronts);

// The warp instructions that kept a pipe of so many lanes busy for this share of the launch.
double instructions_at(const FindingContext& context, Counter busy, double lanes);

// The same work in `blocks` blocks, each thread doing more or less of it.
Demand regridded(Demand demand, std::int64_t blocks);

}  // namespace warpbound

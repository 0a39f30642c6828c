#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/base/arithmetic.hpp"
#include "models/data/residency.hpp"
#include "models/data/units.hpp"

namespace warpbound {

// What the compiler gave a kernel.
struct Resources {
  std::optional<int> registers;
  std::optional<std::int64_t> static_shared_bytes;
  std::optional<std::int64_t> stack_bytes;
  std::optional<std::int64_t> spill_store_bytes;
  std::optional<std::int64_t> spill_load_bytes;
  std::optional<int> barriers;
  std::optional<int> max_threads;  // from __launch_bounds__
  bool unbounded_stack = false;    // by recursion or an indirect call, so that `stack_bytes` is only the least
  bool tensor_memory = false;      // whether it allocates Blackwell's
  bool debug_build = false;        // compiled with -G, which turns optimisation off
  // The spill stores of the functions that it calls. Unset where a log shows none, and in a binary.
  std::optional<std::int64_t> callee_spill_bytes;
  bool from_linker = false;  // whether a log gave the linker's figures, which count those functions
};

struct LaunchShape {
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<std::int64_t> dynamic_shared_bytes;
  std::optional<std::int64_t> carveout_bytes;
  std::optional<Dim3> cluster;
  bool cooperative = false;
};

// What the driver or a profiler said would be resident. It outranks the calculator.
struct ReportedResidency {
  std::optional<int> blocks_per_sm;
  BlockLimits limits;
  std::optional<int> active_clusters;  // on the whole GPU
  std::optional<double> achieved_occupancy;
};

// How a kernel was compiled and launched. This alone decides its occupancy.
struct Configuration {
  std::optional<std::string> arch;
  Resources resources;
  LaunchShape launch;
  ReportedResidency reported;
};

// 90 for sm_90; 0 where it names no architecture.
int capability_of(const Configuration& configuration);
// False where a recording states neither the shared memory nor how many blocks it lets in.
bool knows_shared_limit(const Configuration& configuration);

}  // namespace warpbound

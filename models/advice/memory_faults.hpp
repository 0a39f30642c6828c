#pragma once

#include "models/advice/fix.hpp"

namespace warpbound {

struct FewLoadsInFlight {
  std::optional<double> bytes_per_thread;  // of one load, where a wider one is possible
};
std::optional<Fault<FewLoadsInFlight>> find_few_loads_in_flight(const FindingContext& context);

// The sectors of one warp's request: a load's or a store's, whichever wastes more.
struct WastedSectors {
  bool by_stores;
  double touched, needed;
};
std::optional<Fault<WastedSectors>> find_misalignment(const FindingContext& context);
std::optional<Fault<WastedSectors>> find_scattered_access(const FindingContext& context);

struct BankConflicts {
  double share_of_cycles;
  bool loads_matrices;  // True if it feeds the tensor pipe.
};
std::optional<Fault<BankConflicts>> find_bank_conflicts(const FindingContext& context);

}  // namespace warpbound

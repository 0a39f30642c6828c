#pragma once

#include "models/advice/fix.hpp"

namespace warpbound {

struct FewLoadsInFlight {
  std::optional<double> bytes_per_thread;  // of one load, where a wider one is possible
  bool lacks_alignment = false;            // True if only that keeps Triton from a wider one.
};
std::optional<Fault<FewLoadsInFlight>> find_few_loads_in_flight(const FindingContext& context);

// Triton fetches a product's input ahead only if it can prove its rows aligned. Otherwise it loads single elements.
struct UnalignedInput {
  bool lacks_tensor_maps;  // Then it does so for every descriptor.
};
std::optional<Fault<UnalignedInput>> find_unaligned_input(const FindingContext& context);

// The sectors of one warp's request: a load's or a store's, whichever wastes more.
struct WastedSectors {
  bool by_stores;
  double touched, needed;
  bool fills_padded_rows = false;  // True if it is cp.async that fetches sectors twice, for the tensor pipe.
  bool is_bulk = false;            // True if the rows of a bulk copy's box fill only parts of sectors.
};
// From counters alone. `widest_load` bounds the bytes of a thread's load where its useful bytes were not counted.
std::optional<WastedSectors> wasted_sectors_in(const Counters& counters, double widest_load = kWidestLoadBytes);
bool wastes_one_sector(const WastedSectors& waste);
std::optional<Fault<WastedSectors>> find_misalignment(const FindingContext& context);
std::optional<Fault<WastedSectors>> find_scattered_access(const FindingContext& context);

struct BankConflicts {
  double share_of_cycles;
  bool loads_matrices = false;       // True if it feeds the tensor pipe.
  bool transposes_input = false;     // True if Triton must do so for that pipe.
  std::optional<LineAccess> access;  // the worst one, in a simulation
};
std::optional<BankConflicts> bank_conflicts_in(const Counters& counters);
std::optional<Fault<BankConflicts>> find_bank_conflicts(const FindingContext& context);

struct ConstantsByLane {
  double addresses;  // in one request of a warp
};
std::optional<Fault<ConstantsByLane>> find_constants_by_lane(const FindingContext& context);

}  // namespace warpbound

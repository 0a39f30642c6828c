#pragma once

#include <optional>
#include <string>

#include "models/advice/treatment.hpp"

namespace warpbound {

// Released names that the program itself does not use: each row of the table of findings as a function.
struct Remedy {
  std::string id;
  std::string message;
  Demand demand;
  std::optional<int> blocks_per_sm;  // where the change alters it
  std::string stall;                 // the sampled reason that shows where in the source it is
};

std::optional<Remedy> enlarge_grid(const Patient& patient);
std::optional<Remedy> fill_tail_wave(const Patient& patient);
std::optional<Remedy> merge_short_blocks(const Patient& patient);
std::optional<Remedy> fill_partial_warps(const Patient& patient);
std::optional<Remedy> widen_loads(const Patient& patient);
std::optional<Remedy> coalesce(const Patient& patient);
std::optional<Remedy> avoid_bank_conflicts(const Patient& patient);
std::optional<Remedy> avoid_local_memory(const Patient& patient);
std::optional<Remedy> stop_thrashing(const Patient& patient);
std::optional<Remedy> converge_warps(const Patient& patient);
std::optional<Remedy> thin_out_barriers(const Patient& patient);
std::optional<Remedy> use_single_precision(const Patient& patient);

}  // namespace warpbound

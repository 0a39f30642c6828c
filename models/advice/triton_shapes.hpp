#pragma once

#include "models/advice/fix.hpp"

// The tiles and warps to try for a Triton kernel that needs no plan for its stages.
namespace warpbound {

constexpr int kUsualWarps = 4;

// A value belongs in a change only if it is new.
template <class Value>
std::optional<Value> if_other(const Value& value, const Value& before) {
  return value != before ? std::optional(value) : std::nullopt;
}

// The elements of the tile for each thread, or 0 if it is not known. Below 1, threads repeat each other's work.
double elements_per_thread(const Workload& workload);

// Whether Triton loads single elements although the tile allows more, as it must where it cannot prove their alignment.
bool loads_one_at_a_time(const Workload& workload, double bytes_per_load);

// The change that makes each thread load `factor` times as many bytes at once, up to 16.
Suggestion with_wider_loads(const Workload& workload, double factor);

// The change that gives each of its blocks `factor` times the work. It has a tile where that is known.
Suggestion with_more_for_each_block(const Workload& workload, int factor);

// A wider tile, for one that has a side of less than a sector.
Suggestion with_whole_sectors(const Workload& workload);

// As many warps as keep the tile in their registers, if a block can have them.
Suggestion with_room_for_tile(const Workload& workload);

}  // namespace warpbound

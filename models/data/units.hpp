#pragma once

#include "models/base/named_enum.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(Pipe, fp32, fp64, integer, special, tensor)

// The parts of a GPU that a launch can queue for.
WARPBOUND_NAMED_ENUM(Unit, dram, l2, l1_shared, fp32, fp64, integer, special, tensor, issue, block_start)

constexpr Unit unit_of(Pipe pipe) {
  constexpr auto units = enum_table<Pipe, Unit>({{Pipe::fp32, Unit::fp32},
                                                 {Pipe::fp64, Unit::fp64},
                                                 {Pipe::integer, Unit::integer},
                                                 {Pipe::special, Unit::special},
                                                 {Pipe::tensor, Unit::tensor}});
  return units[pipe];
}

constexpr bool in_memory_system(Unit unit) { return unit == Unit::dram || unit == Unit::l2; }
constexpr bool in_sm(Unit unit) { return !in_memory_system(unit) && unit != Unit::block_start; }
constexpr bool executes_instructions(Unit unit) { return in_sm(unit) && unit != Unit::l1_shared; }

}  // namespace warpbound

#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "analyzer/launch/contents.hpp"
#include "analyzer/simulator/ptx/types.hpp"
#include "models/data/architecture.hpp"

namespace warpbound::sim {

using Bits = std::uint64_t;

// A register of each thread of a warp. Bits above a value's width mean nothing: whoever reads it extends it.
using Lanes = std::array<Bits, kWarpSize>;

using Mask = std::uint32_t;
constexpr Mask kAllLanes = ~Mask{0};

constexpr bool has_lane(Mask mask, int lane) { return (mask >> lane & 1) != 0; }
constexpr int first_lane(Mask mask) { return std::countr_zero(mask); }

template <class Visit>
void each_lane(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_lane(mask));
}

// `bits` is from 1 to 64.
constexpr Bits low_bits(Bits value, int bits) { return value & ~Bits{0} >> (64 - bits); }
constexpr std::int64_t sign_extended(Bits value, int bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}
constexpr Bits extended(Bits value, Type type) {
  return type.is_signed() ? sign_extended(value, type.bits) : low_bits(value, type.bits * type.count);
}

}  // namespace warpbound::sim

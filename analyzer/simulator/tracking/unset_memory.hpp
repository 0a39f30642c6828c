#pragma once

#include <bitset>
#include <set>
#include <unordered_map>

#include "analyzer/simulator/machine/global_memory.hpp"

namespace warpbound::sim {

// Stands for a value that only a GPU knows, such as a clock's.
constexpr Unset kUnknown = 254;

// Shadow memory, as in taint tracking: which bytes hold something that came from a value that nobody set. Addresses are
// generic.
class UnsetMemory {
 public:
  bool is_in_use = false;  // Nothing need be followed until such a value has been read.
  Unset current = 0;       // behind the instruction that is being executed; what it stores takes this on
  std::bitset<256> has_steered;
  std::set<int> chosen_by_unknown;  // These instructions run or not, as a kUnknown decides.
  int unknown_from = 0;             // the instruction that gave the latest kUnknown

  void load(const GlobalMemory& memory, int thread, Bits address, std::size_t bytes);
  void store(const GlobalMemory& memory, int thread, Bits address, std::size_t bytes);
  void forget_block() { own_.clear(); }
  void forget_writes() { global_.clear(); }

 private:
  static constexpr std::size_t kPageBytes = 64;
  // Each byte is 0 where nothing was stored, and else its Unset plus 1.
  using Pages = std::unordered_map<Bits, std::array<std::uint8_t, kPageBytes>>;

  Pages global_;
  Pages own_;  // shared and local memory
};

}  // namespace warpbound::sim

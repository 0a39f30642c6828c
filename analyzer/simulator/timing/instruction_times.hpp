#pragma once

#include "analyzer/simulator/sampling/traffic.hpp"

namespace warpbound::sim {

WARPBOUND_NAMED_ENUM(Wait, issuing, dependency, short_memory, memory, barrier, branch)

// Asynchronous work is gathered into groups, for which a later instruction waits.
enum class Queue : std::uint8_t { none, copies, products };
enum class QueueUse : std::uint8_t { add, commit, wait, commit_and_wait };

// How long one instruction takes in this launch when nothing else runs. All are cycles.
struct InstructionTime {
  float issue = 0;
  Port port = Port::other;
  float occupancy = 0;  // of its port, as one warp has it
  float latency = 0;    // for a load: when it hits L1
  Wait wait = Wait::dependency;
  float l2_chance = 0;  // that it has to wait for L2 or DRAM
  float dram_chance = 0;
  float l2_latency = 0;
  float dram_latency = 0;
  float bubble = 0;  // before the warp can issue again
  Queue queue = Queue::none;
  QueueUse use = QueueUse::add;
  int groups_left = 0;  // that a wait lets stay pending
};

// How often warps issue a basic block, which for a predicated one is whenever they pass it.
double issues_of(const Lowering& lowering, const Tally& tally, int bb);

std::vector<InstructionTime> instruction_times(const Program& program, const Lowering& lowering, const Tally& tally,
                                               const std::vector<SiteTraffic>& traffic, const Hardware& hardware);

}  // namespace warpbound::sim

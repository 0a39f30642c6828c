#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/code/program.hpp"
#include "analyzer/simulator/machine/global_memory.hpp"
#include "analyzer/simulator/machine/observer.hpp"
#include "analyzer/simulator/tracking/memory_evolution.hpp"
#include "analyzer/simulator/tracking/unset_memory.hpp"
#include "models/base/arithmetic.hpp"

// What a block holds while it runs.
namespace warpbound::sim {

struct Geometry {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  Dim3 cluster{1, 1, 1};
  std::int64_t dynamic_shared_bytes = 0;
  int sms = 1;

  [[nodiscard]] int warps() const { return static_cast<int>(divide_up(volume(block), kWarpSize)); }
};

constexpr Dim3 coordinates_of(std::int64_t index, const Dim3& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

constexpr std::int64_t index_of(const Dim3& at, const Dim3& size) {
  return at[0] + size[0] * (at[1] + size[1] * at[2]);
}

// One warp's way through a loop since it entered it.
struct LoopRun {
  std::int64_t iterations = 0;
  std::int64_t changes_seen = 0;
  std::int64_t warmup = 0;  // how many iterations this try takes
  std::int64_t next_try = 0;
  double work_before = 0;           // the warp's, as those iterations began
  std::vector<Lanes> watched_from;  // the loop's registers, one iteration before a watch begins and then as it does
  std::array<std::vector<Lanes>, 2> earlier;  // the loop's registers at the starts of two iterations
};

// One call of a routine, by some threads of a warp.
struct Frame {
  const Routine* routine = nullptr;
  std::shared_ptr<Frame> caller;
  int call = -1;
  int depth = 0;
  std::int64_t local_end = 0;
  std::int64_t register_bytes = 0;  // with its callers'
  std::vector<Lanes> registers;
  // By SlotKind, where its operand number 0 would lie. An operand is found without a branch.
  std::array<std::uintptr_t, 4> origins{};
  std::vector<LoopRun> loops;

  // These two are by register, and empty until they are first needed.
  std::vector<RegisterEvolution> evolutions;
  std::vector<Unset> unsets;

  // Once its registers exist.
  void find_operands(const std::vector<Lanes>& constants, const std::vector<Lanes>& specials);
  [[nodiscard]] Lanes& at(Slot slot) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the registers' origin lies outside them
    return *reinterpret_cast<Lanes*>(origins[static_cast<std::size_t>(slot.kind)] + slot.index * sizeof(Lanes));
  }
  Lanes& operator[](int index) const { return at({SlotKind::registers, false, index}); }
  RegisterEvolution& evolution(int index) { return beside(evolutions, index); }
  Unset& unset(int index) { return beside(unsets, index); }

 private:
  template <class Value>
  Value& beside(std::vector<Value>& values, int index) const {
    if (values.empty()) values.resize(registers.size());
    return values[index - routine->first_register];
  }
};

// Threads of a warp that are at the same place. A divergent branch makes two splits, which join as they reconverge.
struct WarpSplit {
  std::shared_ptr<Frame> frame;
  Mask mask = 0;
  int basic_block = 0;
  int rank = 0;
  int diverged_at = -1;  // the latest branch that split them off
  int yields_for = 0;    // how many of the others' basic blocks it lets pass, as it only spins
  int waits_at = -1;     // an instruction
  Bits waits_for = 0;    // a barrier's number or an mbarrier's address
  int resumes_at = 0;    // how much of its basic block's plan it has done, where it had to wait for its warp
};

// For `iterations` more, the loop counts `factor` times.
struct LoopCut {
  const Frame* frame;
  int loop;
  std::int64_t iterations;
  double factor;
  int doubted = -1;          // an irregular decision in it
  double expected_work = 0;  // the warp's afterwards, if they are like the iterations before the gap
};

// Some iterations of a loop, in which it is found out how many more would take the same path.
struct LoopWatch {
  std::shared_ptr<Frame> frame;
  int loop = 0;
  const std::vector<int>* registers = nullptr;  // that the loop writes
  std::vector<Evolution> seeds;                 // their evolutions as it began
  std::int64_t iterations = 0;                  // since then
  double steady_until = HUGE_VAL;               // the last iteration that surely decides as these did
  std::map<int, Axes> irregular;                // the decisions that no stride foretells
};

struct Warp {
  int index = 0;
  Mask live = 0;
  std::vector<WarpSplit> splits;
  std::shared_ptr<Frame> kernel_frame;
  std::vector<Lanes> specials;
  std::vector<std::uint8_t> local;  // thread after thread
  Mask at_cluster_barrier = 0;      // They have arrived, and others have not.
  std::int64_t spins = 0;
  std::int64_t changes_at_spin = -1;
  std::vector<LoopCut> cuts;
  std::vector<LoopWatch> watches;           // outermost first
  double work = 0;                          // instructions so far, with those of skipped iterations
  std::array<int, kWarpSize> last_store{};  // each thread's latest instruction of the kernel that wrote global memory

  [[nodiscard]] std::size_t local_bytes() const { return local.size() / kWarpSize; }
  [[nodiscard]] std::uint8_t* local_of(int lane) { return local.data() + lane * local_bytes(); }
  [[nodiscard]] double weight() const {
    double product = 1;
    for (const LoopCut& cut : cuts) product *= cut.factor;
    return product;
  }
};

struct Barrier {
  std::vector<Mask> arriving;  // by warp, until all of its threads are there
  int warps = 0;
  int expected_warps = 0;  // 0 for all
  int threads = 0;
  int agreeing = 0;  // for bar.red
  Unset unset = 0;   // the value that nobody set, if one went into that
  int instruction = -1;
  int event = 0;
};

struct MemoryBarrier {
  std::int64_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t pending_bytes = 0;
  Bits phase = 0;
  int event = 0;
  int last_event = -1;
  int expecting_warp = -1;  // the last to add to the pending bytes
};

// What was met on the way that the reader of a report must know.
enum class Remark {
  not_covered,
  unknown_value_steers,
  unknown_value_chooses,
  loop_cut,
  stores_skipped,
  barrier_not_reached,
  barriers_differ,
  cluster,
  call_skipped,
  wait_skipped,
  sleep_skipped,
  system_fence,
  others_decide,
  unset_value_steers,
};

// The first instruction of each name that gave rise to each. An unset value has its sentence in place of the name.
using Remarks = std::map<std::pair<Remark, std::string>, int>;

constexpr int kNamedBarriers = 16;

struct BlockState {
  const Program& program;
  Geometry geometry;
  GlobalMemory& memory;
  Observer* observer = nullptr;
  std::vector<Lanes> constants;
  std::vector<Evolution> special_evolutions;
  Dim3 id{};
  std::vector<Warp> warps;
  std::vector<std::uint8_t> shared;
  std::array<Barrier, kNamedBarriers + 1> barriers;  // the last is the cluster's
  std::map<Bits, MemoryBarrier> memory_barriers;
  std::vector<BlockState*> cluster;  // by rank; empty where only this block runs, and stands in for the others
  std::string printed;
  std::int64_t tensor_columns = 0;  // that it has allocated
  int live_warps = 0;
  int events = 0;
  std::int64_t steps = 0;
  std::int64_t changes = 0;  // to memory or barriers: what a thread that spins could be waiting for
  Remarks remarks;
  UnsetMemory unset;
  MemoryEvolution memory_evolution;

  // The block that a generic address of shared memory belongs to. It takes the block's rank out of the address.
  BlockState& owner_of(Bits& address) {
    const Bits rank = (address & kRankBits) >> kRankShift;
    if (rank == 0 || rank > cluster.size() || space_at(address) != Space::shared) return *this;
    address &= ~kRankBits;
    return *cluster[rank - 1];
  }
  // A lone block of a pair takes the part of the even one, which starts their products and owns their mbarriers.
  [[nodiscard]] int blocks_stood_for() const { return program.pairs_blocks && cluster.empty() ? 2 : 1; }
  void remark(Remark kind, int instruction) {
    if (!memory.is_in_place()) remarks.try_emplace({kind, program.instructions[instruction].name}, instruction);
  }
  // "thread (3, 0, 0) of block (7, 0, 0)"
  [[nodiscard]] std::string thread_name(const Warp& warp, int lane) const;
  [[nodiscard]] std::string block_name() const;
};

}  // namespace warpbound::sim

#include "analyzer/simulator/timing/timeline.hpp"

#include <deque>
#include <utility>

#include "analyzer/simulator/lowering/register_pressure.hpp"
#include "analyzer/simulator/timing/schedule.hpp"

namespace warpbound::sim {
namespace {

constexpr double kBarrierLatency = 22;
// A warp can hand over this many cycles of memory requests before it has to wait for room.
constexpr double kMemoryQueueCycles = 32;
// A stall of more than this is a trip to memory of its own, and not the tail of one.
constexpr double kFarWait = 120;

// When something is done, and whom a wait for it is charged to.
struct Completion {
  double time = 0;
  int instruction = 0;
  Wait wait = Wait::dependency;

  void extend(const Completion& other) {
    if (other.time > time) *this = other;
  }
};

struct AsyncQueue {
  Completion open;
  std::deque<Completion> groups;
};

struct WarpClock {
  double now = 0;
  double life = 0;  // with the iterations that were skipped
  double weight = 1;
  std::vector<Completion> registers;
  EnumMap<Port, double> port_free;
  AsyncQueue copies, products;
  int unrolled_basic_block = -1;  // whose iterations are being gathered
  int iterations = 0;
};

class Replay {
 public:
  Replay(const Program& program, const Lowering& lowering, const std::vector<InstructionTime>& times, int registers)
      : program_(program),
        lowering_(lowering),
        times_(times),
        registers_(registers),
        pressures_(register_pressures(program)),
        is_inside_(program.basic_blocks.size()),
        schedules_(program.basic_blocks.size()) {
    result.memory_waits.resize(times.size());
    result.barrier_waits.resize(times.size());
    for (std::size_t bb = 0; bb < is_inside_.size(); ++bb) {
      const LoweredBasicBlock& lowered = lowering.basic_blocks[bb];
      if (lowered.predicated_in >= 0) is_inside_[bb] = true;
      if (lowered.continues_in >= 0) is_inside_[lowered.continues_in] = true;
    }
  }

  // Returns its lifetime.
  double replay(const SampledBlock& block, int warps) {
    block_weight_ = block.weight;
    warps_.assign(warps, {.registers = std::vector<Completion>(program_.register_types.size())});
    events_.clear();
    for (const TraceEvent& event : block.trace) {
      WarpClock& warp = warps_[event.warp];
      if (event.kind == TraceEvent::Kind::enter) {
        enter(warp, event);
        continue;
      }
      run_gathered(warp);
      if (std::ssize(events_) <= event.subject) events_.resize(event.subject + 1);
      event.kind == TraceEvent::Kind::signal ? signal(warp, event) : stall(warp, events_[event.subject]);
    }
    double life = 0;
    for (WarpClock& warp : warps_) {
      run_gathered(warp);
      life = std::max(life, warp.life);
    }
    return life;
  }

  Lifetimes result;

 private:
  void spend(WarpClock& warp, double cycles, Wait wait) {
    warp.now += cycles;
    warp.life += cycles * warp.weight;
    result.waits[wait] += cycles * warp.weight * block_weight_;
  }

  void stall(WarpClock& warp, const Completion& until) {
    const double cycles = until.time - warp.now, weight = warp.weight * block_weight_;
    if (cycles <= 0) return;
    spend(warp, cycles, until.wait);
    if (until.wait == Wait::barrier) result.barrier_waits[until.instruction] += cycles * weight;
    if (until.wait != Wait::memory) return;
    result.memory_waits[until.instruction] += cycles * weight;
    result.far_waits += cycles > kFarWait ? weight : 0;
  }

  double latency_of(const InstructionTime& time) {
    if (time.l2_chance == 0) return time.latency;
    const double draw = static_cast<double>(mixed(++draws_) >> 11) * 0x1p-53;
    return draw < time.dram_chance ? time.dram_latency : draw < time.l2_chance ? time.l2_latency : time.latency;
  }

  void use_queue(WarpClock& warp, const InstructionTime& time, Completion& done) {
    AsyncQueue& queue = time.queue == Queue::copies ? warp.copies : warp.products;
    if (time.use == QueueUse::add) queue.open.extend(std::exchange(done, {}));
    if (time.use == QueueUse::commit || time.use == QueueUse::commit_and_wait) queue.groups.push_back(queue.open);
    if (time.use != QueueUse::wait && time.use != QueueUse::commit_and_wait) return;
    for (; std::ssize(queue.groups) > time.groups_left; queue.groups.pop_front()) stall(warp, queue.groups.front());
  }

  Completion issue(WarpClock& warp, int instruction, Completion ready) {
    const InstructionTime& time = times_[instruction];
    if (time.issue == 0) return ready;  // What ptxas folds away only passes its inputs on.
    double& port_free = warp.port_free[time.port];
    const bool is_queued = time.port == Port::memory;
    if (time.queue != Queue::products)
      ready.extend({port_free - (is_queued ? kMemoryQueueCycles : 0), instruction,
                    is_queued ? Wait::short_memory : Wait::dependency});
    stall(warp, ready);
    const double start = std::max(warp.now, port_free);
    port_free = start + time.occupancy;
    spend(warp, time.issue, Wait::issuing);
    if (time.bubble > 0) spend(warp, time.bubble, Wait::branch);
    Completion done{start + latency_of(time), instruction, time.wait};
    if (time.queue != Queue::none) use_queue(warp, time, done);
    return done;
  }

  void run(WarpClock& warp, int head, bool unrolled) {
    std::optional<Schedule>& schedule = schedules_[head][unrolled ? 1 : 0];
    if (!schedule) {
      const std::vector<int> blocks = unrolled ? std::vector(lowering_.basic_blocks[head].unrolling, head)
                                               : straight_run(program_, lowering_, head);
      schedule = schedule_of(program_, lowering_, blocks, registers_ - pressures_[program_.basic_blocks[head].first]);
    }
    done_.resize(std::max(done_.size(), schedule->items.size()));
    Completion* done = done_.data();
    for (const Schedule::Item& item : schedule->items) {
      Completion ready;
      for (int at = item.first_input; at < item.end_input; ++at) {
        const int input = schedule->inputs[at];
        ready.extend(input < 0 ? done_[~input] : warp.registers[input]);
      }
      *done++ = issue(warp, item.instruction, ready);
    }
    for (const auto& [index, item] : schedule->outputs) warp.registers[index] = done_[item];
  }

  void run_gathered(WarpClock& warp) {
    for (; warp.iterations > 0; --warp.iterations) run(warp, warp.unrolled_basic_block, false);
  }

  void enter(WarpClock& warp, const TraceEvent& event) {
    if (event.subject != warp.unrolled_basic_block || event.weight != warp.weight) run_gathered(warp);
    warp.weight = event.weight;
    const int unrolling = lowering_.basic_blocks[event.subject].unrolling;
    if (is_inside_[event.subject]) return;
    if (unrolling == 1) return run(warp, event.subject, false);
    warp.unrolled_basic_block = event.subject;
    if (++warp.iterations < unrolling) return;
    warp.iterations = 0;
    run(warp, event.subject, true);
  }

  void signal(const WarpClock& warp, const TraceEvent& event) {
    const InstructionTime& time = times_[event.instruction];
    Completion& done = events_[event.subject];
    done.extend({warp.now + kBarrierLatency, event.instruction, Wait::barrier});
    if (time.wait == Wait::memory) done.extend({warp.now + latency_of(time), event.instruction, Wait::memory});
    if (program_.instructions[event.instruction].is("cp.async.mbarrier")) done.extend(warp.copies.open);
  }

  const Program& program_;
  const Lowering& lowering_;
  const std::vector<InstructionTime>& times_;
  int registers_;
  std::vector<int> pressures_;
  std::vector<bool> is_inside_;  // of a straight run, which its head has timed
  std::vector<std::array<std::optional<Schedule>, 2>> schedules_;
  std::vector<WarpClock> warps_;
  std::vector<Completion> events_;
  std::vector<Completion> done_;
  double block_weight_ = 1;
  Bits draws_ = 0;
};

}  // namespace

Lifetimes lifetimes_of(const Program& program, const Lowering& lowering, const Sample& sample,
                       const std::vector<InstructionTime>& times, int warps, int registers) {
  Replay replay(program, lowering, times, registers);
  for (const SampledBlock& block : sample.blocks) {
    const double life = replay.replay(block, warps);
    replay.result.mean += life * block.weight;
    replay.result.longest = std::max(replay.result.longest, life);
  }
  replay.result.mean /= sample.blocks_in_grid;
  return std::move(replay.result);
}

}  // namespace warpbound::sim

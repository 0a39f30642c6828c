#pragma once

#include "analyzer/simulator/machine/loop_cutter.hpp"

namespace warpbound::sim {

// Runs blocks of one launch, one after another, 32 lanes at a time. Throws what stops.hpp declares.
class Executor {
 public:
  // All that it is given must outlive it.
  Executor(const Program& program, const std::vector<Operation>& operations, const Geometry& geometry,
           GlobalMemory& memory, Limits limits);

  // Returns the steps that it took.
  std::int64_t run(std::int64_t block_index, Observer& observer);

  // Runs it on fresh buffers, for its path and for how many of the blocks within `reach` share that. Adds to `steps`.
  BlockPath trace(std::int64_t block_index, const BlockBox& reach, bool may_split, std::int64_t& steps);

  [[nodiscard]] const Remarks& remarks() const { return block_.remarks; }
  [[nodiscard]] const PathLog& paths() const { return tracker_.log(); }

 private:
  // What a basic block has to execute.
  struct Plan {
    std::vector<int> instructions;
    std::int64_t steps = 1;
    bool ends_turn = false;
  };

  void start(std::int64_t block_index);
  void run_to_end();
  void run_rounds();
  bool time_out_waits();
  void close_loops_left(Warp& warp, const WarpSplit& split);
  bool take_turn(Warp& warp);
  void run_basic_block(Warp& warp, WarpSplit split);
  void follow_inputs(const Step& step, Mask split);
  void follow_outputs(const Step& step);
  void execute(Step& step);
  void leave_basic_block(Step& last, WarpSplit split);
  void branch(const Step& last, const WarpSplit& split);
  void call(const Step& last, const WarpSplit& split);
  void send(Warp& warp, WarpSplit split, Mask lanes, int bb) const;
  [[noreturn]] void give_up(const WarpSplit& split) const;

  const Program& program_;
  const std::vector<Operation>& operations_;
  Limits limits_;
  DecisionTracker tracker_;
  LoopCutter cutter_;
  BlockState block_;
  std::vector<Plan> plans_;
  std::vector<int> clocks_;          // special registers
  std::vector<int> block_specials_;  // those that differ between blocks
  std::int64_t round_ = 0;
};

}  // namespace warpbound::sim

#pragma once

#include "analyzer/simulator/machine/step.hpp"
#include "analyzer/simulator/tracking/horizon.hpp"
#include "analyzer/simulator/tracking/path_log.hpp"

namespace warpbound::sim {

// One block's path, in brief.
struct BlockPath {
  Bits outcomes = 0;      // a hash of the code that it entered, and of which ways its decisions came out
  double work = 0;        // in warp instructions, with the iterations that were skipped
  BlockBox reach;         // All blocks in it take this path, as far as the regular decisions go.
  bool is_mixed = false;  // Irregular decisions or addresses may tell them apart.
  bool has_wild_addresses = false;
};

// Follows the evolution of all that decides a path, while a block runs. Where a decision depends evenly on the block's
// index or a loop's counter, that tells how far it stays the same; any other goes into the log as a doubt.
class DecisionTracker : public Observer {
 public:
  DecisionTracker(const Program& program, const std::vector<Operation>& operations, Horizon horizon);

  // `reach` is the box of blocks that this one may stand for. Without one, only loops are looked at.
  void start_block(const std::optional<BlockBox>& reach, bool may_split);
  BlockPath end_block();

  [[nodiscard]] bool is_active() const { return is_active_; }
  void count_basic_block(Warp& warp, int bb);
  // As a block's observer, it adds what requests cost to the work.
  int access(const Access& access) override;
  void add_misfit(int decision, double work) { log_.misfits[decision] += work; }
  // Before and after an instruction that is needed is executed. `split` are its threads whatever their guard is.
  void before(const Step& step, Mask split);
  void after(const Step& step);

  // Starts to follow a loop. The watch gives the first evolutions of the registers that the loop writes.
  void open_watch(Warp& warp, LoopWatch watch, Mask lanes);
  // Ends the innermost watch. Its doubts count only if iterations were skipped, which `was_cut` says.
  void close_watch(BlockState& block, Warp& warp, bool was_cut);

  [[nodiscard]] const PathLog& log() const { return log_; }

 private:
  // What a branch's outcome goes into although no instruction reads it.
  struct Influence {
    std::vector<int> readers;  // of what is written under it, after its paths have reconverged
    bool stores = false;
  };

  void doubt(const Step& step, Axes irregular);
  void note_outcome(const Step& step, Mask truths);
  void follow_request(const Step& step, Axes unforeseen);
  void spread_influence(const Step& step, Axes irregular);

  const Program& program_;
  const std::vector<Operation>& operations_;
  Horizon horizon_;
  PathLog log_;
  bool has_atomics_;
  std::map<int, Influence> influences_;
  // The rest is of the running block.
  bool is_active_ = false;
  double weight_ = 1;
  Axes uneven_addresses_ = 0;
  PathLog::Spread* result_spread_ = nullptr;  // of the instruction that is being executed
  BlockPath path_;
  std::map<int, Axes> grid_doubts_;
  std::map<int, Axes> influenced_;  // by instruction
  std::vector<bool> own_visits_;
  std::vector<std::uint8_t> own_outcomes_;
};

}  // namespace warpbound::sim

#pragma once

#include "analyzer/simulator/code/slice.hpp"
#include "analyzer/simulator/tracking/path_log.hpp"

namespace warpbound::sim {

// A decision may come out otherwise in a block or an iteration that did not run, and lead to more work there. This is
// the decision that could add the most.
struct HiddenWork {
  int instruction = -1;
  double share = 0;                 // of the launch's work; infinite where nothing bounds it
  bool is_in_other_blocks = false;  // or else in skipped iterations

  // The share is a bound that holds in 19 cases of 20, so less would hardly move a gate.
  [[nodiscard]] bool matters() const { return share > 0.04; }
};

// A block has `warps`, which may all decide alike.
HiddenWork hidden_work(const Program& program, Values values, const PathLog& log, int warps);

}  // namespace warpbound::sim

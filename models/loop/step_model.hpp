#pragma once

#include <vector>

#include "models/data/step.hpp"

namespace warpbound {

// A piece of a step's work, as the host and the GPU take their turns at it.
struct Turn {
  double host_us = 0;
  double gap_us = 0;  // before it on the GPU, if it is queued in time
  double gpu_us = 0;
  bool blocks_host = false;
};

// Returns true for a call that returns only once the GPU has done it, and so all work before it.
bool holds_host(const StepWork& work);

// Predicts a step's time from two clocks: the host launches in order, the GPU runs in order, and either may wait for
// the other. The host's times are scaled so that the step as it is takes the time that was measured.
class StepModel {
 public:
  StepModel(const std::vector<StepWork>& work, double time_us);

  [[nodiscard]] const std::vector<Turn>& turns() const { return turns_; }
  [[nodiscard]] double time_us_of(const std::vector<Turn>& changed) const;

 private:
  std::vector<Turn> turns_;
  double unexplained_us_ = 0;
};

}  // namespace warpbound

#pragma once

#include "models/queueing/reduction.hpp"

namespace warpbound {

// What the model expects of each experiment. The first experiment is the launch as written.
void predict_experiments(const Subject& subject, const Reduction& reduction, std::vector<Experiment>& experiments);

// 1 means that time grows in proportion as the resource shrinks, 0 that it stays flat.
struct Slope {
  Experiment point;
  double value = 0;
};

// What the experiments show.
struct Proof {
  // How the limiter was chosen where no counters tell.
  enum class Guess { none, pipe_or_l1, l2_or_dram, fits_in_l2, exceeds_l2 };

  Experiment base;
  std::optional<Slope> by_blocks;
  std::optional<Slope> by_sms;
  std::optional<double> start_us;        // set where starting the blocks explains the time
  std::optional<Bottleneck> bottleneck;  // without evidence; unset where they cannot decide
  bool agrees_with_model = false;
  Guess guess = Guess::none;
  std::optional<Experiment> faster;  // with fewer blocks than the launch as written, and by a worthwhile margin
};

// Unset where none were made. `assessment` holds the model's verdict and the units' shares.
std::optional<Proof> weigh_experiments(const Subject& subject, const Assessment& assessment);

}  // namespace warpbound

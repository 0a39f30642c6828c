#include "models/queueing/sample_quality.hpp"

namespace warpbound {

bool are_clean(const Sampling& sampling, double launch_us) {
  constexpr double fewest_samples_in_a_launch = 3;
  constexpr double least_own_share = 0.6;
  constexpr double least_part_of_a_launch = 0.9;  // A kernel's start is not like its end.
  return launch_us >= fewest_samples_in_a_launch * sampling.interval_us && sampling.own_share >= least_own_share &&
         sampling.samples * sampling.interval_us >= least_part_of_a_launch * launch_us;
}

bool show_saturation(const Counters& sampled) {
  // Below these, scattered access and several half-busy pipes look alike. DRAM's is of its pins, of which a kernel can
  // have 95%; a tiled product cannot keep the tensor pipe busier than some 90%.
  constexpr double saturated = 0.85;
  constexpr double saturated_dram = 0.8;
  constexpr double saturated_tensor = 0.75;
  for (const Counter counter : all_of<Counter>()) {
    const double least = counter == Counter::dram_busy     ? saturated_dram
                         : counter == Counter::tensor_busy ? saturated_tensor
                                                           : saturated;
    if (is_share(counter) && sampled[counter] >= least) return true;
  }
  return false;
}

}  // namespace warpbound

#include "analyzer/profiler/plans/experiment_safety.hpp"

#include <algorithm>

#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {
namespace {

std::string_view cause_of(NoExperiment reason) {
  using enum NoExperiment;
  switch (reason) {
    case collective: return "it is a collective, which waits for other GPUs";
    case cooperative: return "it is a cooperative launch, whose blocks must all run together";
    case clustered: return "its blocks run in clusters";
    case ordered_specially:
      return "it may overlap the launch before it or signals events, which another stream would change";
    case own_partition: return "the program already runs it on a part of the SMs";
    case fits_at_once: return "the GPU can hold its whole grid at once, so its blocks may rely on running together";
    case in_graph: return "it runs in a CUDA graph";
    case too_few_launches: return "it was not launched often enough; ten launches give every point";
    case uneven_launches: return "its launches differ too much in time to be compared";
    case had_no_effect: return "this driver ran the launch as written all the same";
    case refused: return "the driver refused the changed launch, which then ran as written";
    case out_of_time: return "the experiments had used up their time";
  }
  return "";
}

}  // namespace

std::string no_experiment_sentence(NoExperiment reason) { return concat("No experiment: ", cause_of(reason), "."); }

int most_resident_blocks(const Architecture& arch, BlockNeeds needs, int stated) {
  needs.tensor_memory = false;
  needs.carveout_percent.reset();
  return std::max(stated, residency(arch, needs).blocks);
}

std::optional<NoExperiment> why_unsafe(const LaunchTraits& launch) {
  if (is_collective(launch.name)) return NoExperiment::collective;
  if (launch.is_cooperative) return NoExperiment::cooperative;
  if (launch.is_clustered) return NoExperiment::clustered;
  if (launch.has_own_partition) return NoExperiment::own_partition;
  if (launch.wave_blocks <= 0 || launch.blocks <= launch.wave_blocks) return NoExperiment::fits_at_once;
  if (launch.is_ordered_specially) return NoExperiment::ordered_specially;
  return std::nullopt;
}

}  // namespace warpbound

#include "models/loop/step_model.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

// From a launch's call to its start on an idle GPU.
constexpr double kLaunchLatencyUs = 5;
// The driver stages a smaller copy from pageable memory without waiting.
constexpr double kStagedBytes = 64 * 1024;

// The first two rounds fill the queue.
double steady_time_us(const std::vector<Turn>& turns, double host_scale = 1) {
  constexpr int rounds = 3;
  double host_us = 0, gpu_us = 0, began_us = 0;
  for (int round = 0; round < rounds; ++round) {
    began_us = gpu_us;
    for (const Turn& turn : turns) {
      host_us += host_scale * turn.host_us;
      if (turn.gpu_us > 0) gpu_us = std::max(gpu_us + turn.gap_us, host_us + kLaunchLatencyUs) + turn.gpu_us;
      if (turn.blocks_host) host_us = std::max(host_us, gpu_us);
    }
  }
  return gpu_us - began_us;
}

// A wait may be for an event or a stream, while the GPU has other work to go on with.
bool is_idle_after(const std::vector<StepWork>& work, std::size_t place) {
  for (std::size_t ahead = 1; ahead <= work.size(); ++ahead) {
    const StepWork& next = work[(place + ahead) % work.size()];
    if (next.kind != WorkKind::wait) return next.gap_us > kQueuedGapUs;
  }
  return false;
}

}  // namespace

bool holds_host(const StepWork& work) {
  const bool is_staged = work.kind == WorkKind::upload && work.bytes <= kStagedBytes;
  return work.kind == WorkKind::wait || (work.pageable && !is_staged && !work.in_graph);
}

StepModel::StepModel(const std::vector<StepWork>& work, double time_us) {
  constexpr double tolerance = 0.02, fastest_host = 0.3, slowest_host = 3;
  constexpr int steps = 12;
  for (std::size_t place = 0; place < work.size(); ++place) {
    const StepWork& each = work[place];
    turns_.push_back({each.host_us, std::min(each.gap_us, kQueuedGapUs), std::max(0.0, each.time_us - each.hidden_us),
                      holds_host(each) && is_idle_after(work, place)});
  }
  // Where the host runs ahead, its pace does not show, and it is taken as measured.
  const double miss_us = steady_time_us(turns_) - time_us;
  if (std::abs(miss_us) > tolerance * time_us) {
    const double aim_us = std::max(time_us, (1 + tolerance / 2) * steady_time_us(turns_, fastest_host));
    const double scale =
        bisect(fastest_host, slowest_host, steps, [&](double each) { return steady_time_us(turns_, each) > aim_us; });
    const bool explains = std::abs(steady_time_us(turns_, scale) - time_us) < std::abs(miss_us) / 2;
    for (Turn& turn : turns_) turn.host_us *= explains ? scale : 1;
  }
  unexplained_us_ = time_us - steady_time_us(turns_);
}

double StepModel::time_us_of(const std::vector<Turn>& changed) const {
  const double time_us = steady_time_us(changed);
  // What tracing added to the GPU's times shrinks with them.
  return unexplained_us_ >= 0 ? time_us + unexplained_us_ : time_us * (1 + unexplained_us_ / steady_time_us(turns_));
}

}  // namespace warpbound

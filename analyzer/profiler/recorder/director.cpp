#include "analyzer/profiler/recorder/director.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/errors.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

bool Director::is_collective_name(std::string_view name) {
  const auto [entry, is_new] = collectives_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = is_collective(name);
  if (entry->second) place_.ledger.saw_peer();
  return entry->second;
}

bool Director::must_not_count() {
  if (!place_.ledger.has_peers() || place_.settings.counts_with_peers()) return false;
  place_.ledger.add_note(
      "Kernels were timed and sampled, but not counted: the process works with other ranks or GPUs, and counting a "
      "kernel that waits for them could hang the job. --count counts those that --kernel lets through.");
  return true;
}

bool Director::may_touch(LaunchRecord& launch, bool is_wanted) {
  launch.gpu = place_.instruments->gpu();
  if (!is_wanted) return false;
  if (!is_collective_name(launch.name)) return true;
  if (place_.settings.prove) place_.ledger.refuse_experiment(key_of(launch), NoExperiment::collective);
  return false;
}

void Director::launched(const LaunchCall& call) {
  if (is_collective_name(call.launch.name)) place_.instruments->mark_collective(call.stream);
  work_was_launched();
}

bool Director::has_come_to_rest() {
  // Short at first, so that the caller stays open to an interrupt. Each wait is for all work so far, which another
  // thread may keep adding to, so they grow.
  constexpr double first_patience_s = 0.05;
  constexpr int most_doublings = 6;
  const Idleness state = place_.instruments->await_idle(std::ldexp(first_patience_s, missed_rests_));
  missed_rests_ = state == Idleness::busy ? std::min(missed_rests_ + 1, most_doublings) : 0;
  if (state == Idleness::unknown)
    throw InputError("the GPU cannot be waited for: a kernel has faulted, or a graph is being captured");
  return state == Idleness::idle;
}

}  // namespace warpbound

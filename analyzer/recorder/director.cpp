#include "analyzer/recorder/director.hpp"

#include "models/base/errors.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

bool Director::is_collective_name(std::string_view name) {
  const auto [entry, is_new] = collectives_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = is_collective(name);
  return entry->second;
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
  constexpr double patience_s = 0.05;  // so that the caller stays open to an interrupt
  const Idleness state = place_.instruments->await_idle(patience_s);
  if (state == Idleness::unknown) throw InputError("the work failed on the GPU; compute-sanitizer names the line");
  return state == Idleness::idle;
}

}  // namespace warpbound

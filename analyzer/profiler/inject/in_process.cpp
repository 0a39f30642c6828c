// The C functions with which the Python package records a part of its own process. Only one may run at a time. Each
// returns 0, or the exit status of an error whose message warpbound_error() then gives.

#include <chrono>
#include <utility>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/driver/device.hpp"
#include "analyzer/profiler/inject/activity.hpp"
#include "analyzer/profiler/inject/callbacks.hpp"
#include "analyzer/profiler/inject/recording.hpp"
#include "analyzer/profiler/instruments/early_exit.hpp"
#include "analyzer/profiler/instruments/own_calls.hpp"
#include "analyzer/profiler/interposer/cupti_claims.hpp"

#define WARPBOUND_EXPORTED extern "C" __attribute__((visibility("default")))

namespace warpbound {
namespace {

std::shared_ptr<Recording> own_recording;
std::optional<std::chrono::steady_clock::time_point> last_recording_ended;
std::string last_error;

template <class Work>
int status_of(Work work) {
  try {
    work();
    return 0;
  } catch (const std::exception& error) {
    last_error = error.what();
    const auto* known = dynamic_cast<const Error*>(&error);
    return static_cast<int>(known != nullptr ? known->failure() : Failure::machine_lacks);
  }
}

// PyTorch's profiler stays subscribed after it has ended, and only finalising CUPTI frees the subscription. Finalising
// also makes CUPTI look at the loaded code anew, without which it finds no source lines there. It would end any
// profiler that is still running, so it is never done to another subscriber.
void free_cupti(const ProfileSettings& settings, bool has_torch) {
  const OwnCalls own;
  const bool is_free = is_subscription_free();
  const bool is_torchs = !is_free && has_torch && is_clock_replaced();
  if ((!is_free && !is_torchs) || are_kernels_traced())
    throw InputError("another profiler is attached to this process, and it can have only one profiler at a time");
  if (is_free && !settings.lines) return;
  await_all_gpus();
  check_cupti(WARPBOUND_LOADED(cupti(), cuptiFinalize)(), "cuptiFinalize");
}

void begin_recording(ProfileSettings settings, bool has_torch) {
  using namespace std::chrono_literals;
  settings.may_have_idled = !last_recording_ended || std::chrono::steady_clock::now() - *last_recording_ended > 500ms;
  validate(settings);
  WARPBOUND_CUDA(cuInit, 0);
  if (Recording::current()) throw InputError("warpbound is already recording this process");
  free_cupti(settings, has_torch);
  // Whether they have mapped each other's memory cannot be seen afterwards.
  settings.has_peers = settings.has_peers || gpus_in_use() > 1;
  Recording::yield_to_other_profilers();
  watch_new_libraries();
  auto recording = std::make_shared<Recording>(std::move(settings));
  recording->start();
  own_recording = std::move(recording);
  set_early_exit_handler([] {
    if (own_recording) own_recording->release_instruments();
  });
  watch_main_thread();
}

void end_recording() {
  if (!own_recording) return;
  const bool has_loaded_the_gpu = own_recording->settings().run_tag != kFirstCallTag;
  std::exchange(own_recording, nullptr)->stop();
  if (has_loaded_the_gpu) last_recording_ended = std::chrono::steady_clock::now();
}

}  // namespace
}  // namespace warpbound

WARPBOUND_EXPORTED const char* warpbound_error() { return warpbound::last_error.c_str(); }

// `has_torch` says whether PyTorch is imported.
WARPBOUND_EXPORTED int warpbound_begin(const char* settings, int has_torch) {
  return warpbound::status_of([&] { warpbound::begin_recording(warpbound::read_settings(settings), has_torch != 0); });
}

// This brackets work between two calls that is not to be recorded.
WARPBOUND_EXPORTED int warpbound_set_in_setup(int is_in_setup) {
  return warpbound::status_of([&] { warpbound::own_recording->recorder().set_in_setup(is_in_setup != 0); });
}

// Sets `step` to a NextStep.
WARPBOUND_EXPORTED int warpbound_after_call(int* step) {
  return warpbound::status_of([&] {
    const warpbound::OwnCalls own;
    *step = static_cast<int>(warpbound::own_recording->recorder().after_call());
  });
}

// Leaves what was seen in the settings' folder. Does nothing unless a recording has begun.
WARPBOUND_EXPORTED int warpbound_end() { return warpbound::status_of(warpbound::end_recording); }

// The entry point that the driver calls in any process whose CUDA_INJECTION64_PATH names this library.

#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "analyzer/cupti/cupti.hpp"
#include "analyzer/driver/device.hpp"
#include "analyzer/inject/activity.hpp"
#include "analyzer/inject/callbacks.hpp"
#include "analyzer/inject/nvtx.hpp"
#include "analyzer/instruments/early_exit.hpp"
#include "analyzer/instruments/live_machine.hpp"
#include "analyzer/instruments/own_calls.hpp"
#include "analyzer/interposer/cupti_claims.hpp"
#include "analyzer/recorder/process_file.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/descriptor.hpp"
#include "support/environment.hpp"

namespace warpbound {
namespace {

class Injection {
 public:
  explicit Injection(ProfileSettings settings) : settings_(std::move(settings)) {
    try {
      // First, since it fails where another profiler is attached, whose records must stay its own.
      watch_calls(recorder_, settings_);
      record_activity(ledger_);
      is_recording_ = true;
    } catch (const std::exception& error) {
      stop_watching_calls();
      ledger_.add_note(concat("Nothing can be recorded: ", error.what(), "."));
    }
  }

  [[nodiscard]] bool is_recording() const { return is_recording_; }

  // A process may be killed at any moment, so its report is kept up to date: often at first, for short programs.
  void keep_saving() {
    using namespace std::chrono_literals;
    for (auto pause = 10ms;; pause = std::min(pause * 5 / 4, 400ms)) {
      std::this_thread::sleep_for(pause);
      watch_new_libraries();
      if (!save(false)) return;
    }
  }

  void put_instruments_away() {
    if (!may_intervene()) return;
    const OwnCalls own;
    recorder_.finish();
  }

  void finish() {
    put_instruments_away();
    if (may_intervene()) save(true);
  }

  // CUPTI serves one profiler at a time, and the program's own comes first.
  void step_aside() {
    if (!may_intervene()) return;
    std::call_once(stepping_aside_, [this] {
      const OwnCalls own;
      ledger_.add_note("The program started a profiler of its own, so this report ends there.");
      recorder_.finish();
      save(true);
      stop_watching_calls();
      stop_activity();
    });
  }

 private:
  // A forked child inherits the exit handlers, but neither CUDA nor our threads. Within our own calls, as when a
  // signal's handler exits there, this thread may hold our locks.
  [[nodiscard]] bool may_intervene() const { return getpid() == process_ && !OwnCalls::are_being_made(); }

  bool save(bool last) {
    const OwnCalls own;
    const std::lock_guard lock(saving_);
    if (std::exchange(has_finished_, has_finished_ || last)) return false;
    try {
      if (is_recording_) flush_activity(last);

      if (std::optional<Snapshot> snapshot = recorder_.snapshot(last)) file_.write(std::move(*snapshot));
    } catch (const std::exception& error) {
      if (last) write_all(STDERR_FILENO, concat("warpbound: warning: ", error.what(), "\n"));
    }
    return true;
  }

  const ProfileSettings settings_;
  const pid_t process_ = getpid();
  LiveMachine machine_{settings_};
  Recorder recorder_{settings_, machine_, program_ranges()};
  Ledger& ledger_ = recorder_.ledger();
  ProcessFile file_{settings_, [](int gpu) { return attributes_of(gpu); }};
  bool is_recording_ = false;
  std::mutex saving_;
  bool has_finished_ = false;
  std::once_flag stepping_aside_;
};

// Never destroyed: CUPTI and the saving thread use it until the process is gone.
Injection* injection = nullptr;

void start(const std::string& settings) {
  injection = new Injection(read_settings(settings));
  if (injection->is_recording()) yield_cupti_to_program([] { injection->step_aside(); });
  start_own_thread([] { injection->keep_saving(); }).detach();
  on_exit([](int, void*) { injection->finish(); }, nullptr);
  set_early_exit_handler([] { injection->put_instruments_away(); });
  watch_main_thread();
}

}  // namespace
}  // namespace warpbound

// Exit handlers run in reverse order, so tables first used after start() would be destroyed before the last save.
// Nothing in this library needs destroying, so its destructors are never registered; see CMakeLists.txt.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }  // NOLINT

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  try {
    const auto settings = warpbound::environment_variable(warpbound::kSettingsVariable);
    if (settings && warpbound::injection == nullptr) warpbound::start(*settings);
  } catch (const std::exception& error) {
    warpbound::write_all(STDERR_FILENO, warpbound::concat("warpbound: warning: not profiling: ", error.what(), "\n"));
  }
  return 1;
}

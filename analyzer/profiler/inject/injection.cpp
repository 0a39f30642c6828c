// The entry point that the driver calls in any process whose CUDA_INJECTION64_PATH names this library.

#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "analyzer/profiler/inject/recording.hpp"
#include "analyzer/profiler/instruments/early_exit.hpp"
#include "analyzer/profiler/instruments/own_calls.hpp"
#include "analyzer/profiler/interposer/cupti_claims.hpp"
#include "models/base/strings.hpp"
#include "support/descriptor.hpp"
#include "support/environment.hpp"

namespace warpbound {
namespace {

// This is never destroyed, because the saving thread uses it until the process is gone.
std::shared_ptr<Recording> whole_program;

// A process may be killed at any moment, so its report is kept up to date: often at first, for short programs.
void keep_saving() {
  using namespace std::chrono_literals;
  for (auto pause = 10ms;; pause = std::min(pause * 5 / 4, 400ms)) {
    std::this_thread::sleep_for(pause);
    watch_new_libraries();
    if (!whole_program->save(false)) return;
  }
}

void save_at_exit(int /*status*/, void* /*unused*/) {
  whole_program->release_instruments();
  if (whole_program->may_intervene()) whole_program->save(true);
}

void record_whole_program(const std::string& settings) {
  whole_program = std::make_shared<Recording>(read_settings(settings));
  try {
    whole_program->start();
    Recording::yield_to_other_profilers();
  } catch (const std::exception& error) {
    whole_program->recorder().collector().add_note(concat("Nothing can be recorded: ", error.what(), "."));
  }
  start_own_thread(keep_saving).detach();
  on_exit(save_at_exit, nullptr);
  set_early_exit_handler([] { whole_program->release_instruments(); });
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
    if (settings && !warpbound::whole_program) warpbound::record_whole_program(*settings);
  } catch (const std::exception& error) {
    warpbound::write_all(STDERR_FILENO, warpbound::concat("warpbound: warning: not profiling: ", error.what(), "\n"));
  }
  return 1;
}

#include "analyzer/profiler/instruments/early_exit.hpp"

#include <sys/syscall.h>
#include <unistd.h>
#include <atomic>
#include <cstdlib>

namespace warpbound {
namespace {

void (*early_handler)() = nullptr;

struct ExitHook {
  ~ExitHook() { early_handler(); }
};

}  // namespace

void set_early_exit_handler(void (*handler)()) { early_handler = handler; }

void watch_main_thread() {
  thread_local const bool is_main = syscall(SYS_gettid) == getpid();
  if (!is_main || early_handler == nullptr) return;
  thread_local const ExitHook hook;
}

void renew_exit_handler() {
  constexpr int most_renewals = 256;  // CUPTI has long been set up by then.
  static std::atomic<int> renewals = 0;
  if (early_handler != nullptr && renewals++ < most_renewals) on_exit([](int, void*) { early_handler(); }, nullptr);
}

}  // namespace warpbound

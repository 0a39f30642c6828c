#include "support/ending/termination.hpp"

#include <malloc.h>

#include <new>

#include "models/base/errors.hpp"
#include "support/descriptor.hpp"
#include "support/ending/blocked_signals.hpp"
#include "support/ending/cleanup.hpp"
#include "support/environment.hpp"

namespace warpbound {

void install_termination_handlers() {
  // Throwing std::bad_alloc will not do: streams swallow it, and the destructor of a JSON document allocates, which
  // would abort.
  std::set_new_handler(exit_out_of_memory);
  // Each thread's own heap would take 64 MiB of a limited address space, however little it holds.
  if (has_limit(RLIMIT_AS)) mallopt(M_ARENA_MAX, 1);
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    clean_up();
    die_of(signal);
  };
  sigfillset(&action.sa_mask);
  for (const int signal : kTerminationSignals) {
    if (!is_ignored(signal)) sigaction(signal, &action, nullptr);
  }
}

void exit_out_of_memory() {
  clean_up();
  for (const char* part : {"warpbound: error: ", kOutOfMemory, "\n"}) write_all(STDERR_FILENO, part);
  _exit(static_cast<int>(Failure::machine_lacks));
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  _exit(128 + signal);  // A container's first process cannot signal itself.
}

}  // namespace warpbound

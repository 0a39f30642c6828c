#include "support/ending/signal_forwarding.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <thread>

#include "support/ending/blocked_signals.hpp"
#include "support/ending/signal_monitor.hpp"
#include "support/ending/termination.hpp"

namespace warpbound {
namespace {

// `timeout` signals its child and then its group, and systemd and Slurm signal a job's processes one by one.
constexpr std::chrono::milliseconds kTimeToSignalAll(100);

void drop_pending(const sigset_t& signals) {
  const timespec at_once{};
  while (sigtimedwait(&signals, nullptr, &at_once) > 0) {
  }
}

void forward(int signal, pid_t program, SignalMonitor& monitor) {
  std::this_thread::sleep_for(kTimeToSignalAll);
  sigset_t repeats;
  sigemptyset(&repeats);
  sigaddset(&repeats, signal);
  drop_pending(repeats);
  const bool has_reached_it = monitor.has_seen(signal) && getpgid(program) == getpgrp();
  if (!has_reached_it) kill(program, signal);
}

}  // namespace

int run_forwarding_signals(Spawn request) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int signal : kTerminationSignals) {
    if (!is_ignored(signal)) sigaddset(&awaited, signal);
  }
  SignalMonitor monitor(request.words);
  const BlockedSignals blocked;
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  request.role = ChildRole::users_program;
  const pid_t program = spawn(request);
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&awaited, nullptr);
    if (signal > 0 && signal != SIGCHLD) forward(signal, program, monitor);
  }
  // A signal that arrived as the program ended was meant for the program, and must not stop its report from being
  // written.
  drop_pending(awaited);
  return status;
}

int exit_like_child(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
  const rlimit no_core{};  // A core dump of this process would overwrite the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  die_of(WTERMSIG(wait_status));
}

}  // namespace warpbound

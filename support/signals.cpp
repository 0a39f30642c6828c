#include "support/signals.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>

namespace warpbound {
namespace {

std::atomic<pid_t> receiver = 0;
std::atomic<int> early_signal = 0;  // one that came while the program was being started

void hand_on(int signal, siginfo_t* sender, void* /*context*/) {
  if (receiver == 0) early_signal = signal;
  // What the terminal sends, such as Ctrl-C, has already reached the whole process group.
  if (sender->si_code != SI_KERNEL && receiver > 0) kill(receiver, signal);
}

}  // namespace

int run_passing_signals(const Spawn& request) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup: the program inherits that.
    action.sa_sigaction = hand_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  receiver = spawn(request);
  if (const int signal = early_signal.exchange(0)) kill(receiver, signal);
  const int status = wait_for(receiver);
  receiver = 0;
  return status;
}

int end_like(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
  const rlimit no_core{};  // A core of this process would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(WTERMSIG(wait_status), SIG_DFL);
  std::raise(WTERMSIG(wait_status));
  return 128 + WTERMSIG(wait_status);
}

}  // namespace warpbound

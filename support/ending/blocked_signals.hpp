#pragma once

#include <array>
#include <csignal>
#include <span>

namespace warpbound {

// The signals that people and job schedulers send to end a program, or to warn it of its end.
constexpr std::array kTerminationSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

// A signal that is ignored at the start, as under nohup, must stay ignored, and children inherit that.
inline bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

// Blocks the termination signals in this thread for as long as it lives.
class BlockedSignals {
 public:
  BlockedSignals() : before_(block_permanently()) {}
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

  // Returns the thread's previous signal mask.
  static sigset_t block_permanently() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : kTerminationSignals) sigaddset(&blocked, signal);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
  }

 private:
  sigset_t before_;
};

inline void unblock_all_signals(std::span<const int> except = {}) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : except) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

}  // namespace warpbound

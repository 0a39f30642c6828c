#include "support/ending/signal_monitor.hpp"

#include <sys/socket.h>

#include <array>
#include <atomic>
#include <chrono>

#include "models/base/errors.hpp"
#include "support/ending/blocked_signals.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace warpbound {
namespace {

using MonitorClock = std::chrono::steady_clock;

// A signal that is older than this reached the monitor but not its parent, as happens with `pkill -P`.
constexpr std::chrono::seconds kJustNow(2);

std::array<std::atomic<MonitorClock::time_point>, NSIG> seen_at;

}  // namespace

SignalMonitor::SignalMonitor(const std::vector<std::string>& program_words) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw MachineError("cannot open a socket: " + system_error_text());
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const timeval patience{.tv_sec = kJustNow.count()};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  std::vector<std::string> words{"/proc/self/exe", std::string(kSignalMonitorArgument)};
  words.insert(words.end(), program_words.begin(), program_words.end());
  process_ = spawn({.words = words, .descriptors = {{theirs.get(), STDIN_FILENO}}, .role = ChildRole::signal_monitor});
}

SignalMonitor::~SignalMonitor() {
  kill(process_, SIGKILL);
  wait_for(process_);
}

bool SignalMonitor::has_seen(int signal) {
  char answer = 0;
  const auto question = static_cast<char>(signal);
  if (send(socket_.get(), &question, 1, MSG_NOSIGNAL) != 1) return false;
  ssize_t count = 0;
  while ((count = recv(socket_.get(), &answer, 1, 0)) < 0 && errno == EINTR) {
  }
  // A late answer would be mistaken for the answer to the next question.
  if (count != 1) shutdown(socket_.get(), SHUT_RDWR);
  return answer != 0;
}

int serve_as_signal_monitor() {
  for (const int signal : kTerminationSignals) std::signal(signal, [](int got) { seen_at[got] = MonitorClock::now(); });
  unblock_all_signals();
  for (unsigned char signal = 0; read(STDIN_FILENO, &signal, 1) == 1 && signal < NSIG;) {
    const MonitorClock::time_point last = seen_at[signal].exchange({});
    const char answer = last != MonitorClock::time_point() && MonitorClock::now() - last < kJustNow ? 1 : 0;
    write_all(STDIN_FILENO, {&answer, 1});
  }
  return 0;
}

}  // namespace warpbound

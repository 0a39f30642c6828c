#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"

namespace warpbound {

constexpr std::string_view kSignalMonitorArgument = "--internal-signal-monitor";

// A signal does not say whether it was sent to this process alone, or to its whole group or job. The monitor is an idle
// process beside the profiled program: a signal that reaches it has reached the program too.
class SignalMonitor {
 public:
  // Its command line has the program's words and not our name, so that `pkill -f` treats it as it does the program.
  explicit SignalMonitor(const std::vector<std::string>& program_words);
  ~SignalMonitor();
  SignalMonitor(const SignalMonitor&) = delete;
  SignalMonitor& operator=(const SignalMonitor&) = delete;

  // Returns true if the monitor has received this signal just now, and since it was last asked.
  bool has_seen(int signal);

 private:
  Descriptor socket_;
  pid_t process_ = 0;
};

// The monitor's main function, which runs when the program is started with kSignalMonitorArgument.
int serve_as_signal_monitor();

}  // namespace warpbound

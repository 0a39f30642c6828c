#include <csignal>
#include <string>

#include "analyzer/cli/commands.hpp"
#include "analyzer/gpu/worker/protocol.hpp"
#include "analyzer/gpu/worker/serve.hpp"
#include "support/ending/signal_monitor.hpp"
#include "support/ending/termination.hpp"

int main(int argc, char** argv) {
  // A closed pipe and a full quota are then ordinary errors of write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // Where it is ignored, a child's status is lost.
  if (argc > 1 && argv[1] == warpbound::kSignalMonitorArgument) return warpbound::serve_as_signal_monitor();
  warpbound::install_termination_handlers();
  if (argc == 3 && argv[1] == warpbound::kWorkerArgument) return warpbound::serve_as_worker(std::stoi(argv[2]));
  return warpbound::run_command_line(argc, argv);
}

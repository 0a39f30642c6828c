#include <csignal>
#include <string>

#include "analyzer/cli/command.hpp"
#include "analyzer/worker/protocol.hpp"
#include "analyzer/worker/serve.hpp"

int main(int argc, char** argv) {
  // A closed pipe and a full quota are then ordinary errors of write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (argc == 3 && argv[1] == warpbound::kWorkerArgument) return warpbound::serve_as_worker(std::stoi(argv[2]));
  return warpbound::run_command_line(argc, argv);
}

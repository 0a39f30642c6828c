#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Other programs are started directly: no text ever reaches a shell.
namespace warpbound {

// Looks on PATH, then in `more_folders`.
std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  const std::vector<std::filesystem::path>& more_folders = {});

std::filesystem::path own_program();

// The role of a child. All but the user's program are killed when this process is cut short.
enum class ChildRole {
  worker,
  tool,            // It has its own process group, so that its children are killed with it.
  signal_monitor,  // It starts with the termination signals blocked.
  users_program
};

struct Spawn {
  std::vector<std::string> words;                // The program, which is looked up on PATH, and its arguments.
  std::vector<std::pair<int, int>> descriptors;  // Each of our descriptors, with the number that it gets in the child.
  std::vector<std::string> environment;          // Each NAME=VALUE replaces our variable of that name.
  std::filesystem::path folder;                  // The working directory; ours if this is empty.
  ChildRole role = ChildRole::worker;
};

pid_t spawn(const Spawn& request);

// Returns the status as waitpid gives it.
int wait_for(pid_t child);

// Returns "exited with status 3" or "was killed by signal 11 (Segmentation fault)".
std::string ending_text(int wait_status);

struct Finished {
  bool succeeded = false;
  std::string output;  // Standard output and standard error together.
};

// Runs the program to its end as a ChildRole::tool, with no standard input.
Finished run_program(Spawn request);

}  // namespace warpbound

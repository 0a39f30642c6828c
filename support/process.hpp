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

// What a child is to this process. All but the user's program are killed when this process is cut short.
enum class ChildRole {
  worker,
  tool,            // has a process group of its own, by which its children are found too
  signal_monitor,  // starts with the termination signals blocked
  users_program
};

struct Spawn {
  std::vector<std::string> words;                // the program, looked up on PATH, and its arguments
  std::vector<std::pair<int, int>> descriptors;  // ours, and the number that it gets there
  std::vector<std::string> environment;          // NAME=VALUE, replacing ours
  std::filesystem::path folder;                  // empty: ours
  ChildRole role = ChildRole::worker;
};

pid_t spawn(const Spawn& request);

// Returns the status as waitpid gives it.
int wait_for(pid_t child);

// "exited with status 3", "was killed by signal 11 (Segmentation fault)"
std::string ending_text(int wait_status);

struct Finished {
  bool succeeded = false;
  std::string output;  // standard output and error together
};

// As a tool, with no standard input.
Finished run_program(Spawn request);

}  // namespace warpbound

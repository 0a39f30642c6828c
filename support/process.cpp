#include "support/process.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "models/errors.hpp"
#include "models/strings.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> entries = changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    if (std::none_of(changes.begin(), changes.end(), [&](const auto& change) { return change.starts_with(name); })) {
      entries.emplace_back(text);
    }
  }
  return entries;
}

}  // namespace

std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  const std::vector<std::filesystem::path>& more_folders) {
  const char* path = std::getenv("PATH");
  std::vector<std::filesystem::path> folders;
  for (const std::string_view folder : split(path != nullptr ? path : "", ':')) folders.emplace_back(folder);
  folders.insert(folders.end(), more_folders.begin(), more_folders.end());
  for (const auto& folder : folders) {
    std::error_code ignored;
    const auto candidate = folder / name;
    if (!folder.empty() && std::filesystem::is_regular_file(candidate, ignored) &&
        access(candidate.c_str(), X_OK) == 0) {
      return std::filesystem::absolute(candidate);
    }
  }
  return std::nullopt;
}

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

pid_t spawn(const Spawn& request) {
  std::vector<std::string> words = request.words;
  std::vector<std::string> environment = environment_with(request.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : request.descriptors) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  if (!request.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, request.folder.c_str());

  // Ignored signals are inherited, and this program ignores these two.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure = posix_spawnp(&child, words.at(0).c_str(), &actions, &attributes, pointers_to(words).data(),
                                   pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = failure;
  if (failure != 0) throw InputError(concat("cannot run ", words[0], ": ", system_error_text()));
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string ending_text(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return concat("exited with status ", WEXITSTATUS(wait_status));
  return concat("was killed by signal ", WTERMSIG(wait_status), " (", strsignal(WTERMSIG(wait_status)), ")");
}

Finished run_program(Spawn request) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw MachineError("cannot open a pipe: " + system_error_text());
  const Descriptor reading(ends[0]);
  pid_t child = 0;
  {
    const Descriptor writing(ends[1]);
    request.descriptors = {{writing.get(), STDOUT_FILENO}, {writing.get(), STDERR_FILENO}};
    child = spawn(request);
  }
  Finished finished;
  std::array<char, 1 << 16> chunk{};
  for (ssize_t count = 0;
       (count = read(reading.get(), chunk.data(), chunk.size())) > 0 || (count < 0 && errno == EINTR);) {
    if (count > 0) finished.output.append(chunk.data(), count);
  }
  finished.succeeded = wait_for(child) == 0;
  return finished;
}

}  // namespace warpbound

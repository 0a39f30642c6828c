#include "support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/call.hpp"
#include "support/descriptor.hpp"
#include "support/ending/blocked_signals.hpp"
#include "support/ending/cleanup.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_with(std::vector<std::string> changes) {
  if (const auto& wheels = Call::current().cuda_wheels()) changes.push_back("WARPBOUND_CUDA_WHEELS=" + *wheels);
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

struct PipeEnds {
  Descriptor reading;
  Descriptor writing;
};

PipeEnds open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw MachineError("cannot open a pipe: " + system_error_text());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Runs between vfork and exec, in the parent's memory, so it must not allocate. Returns only on failure, with errno
// set.
void become(const std::filesystem::path& program, const Spawn& request, const std::vector<char*>& words,
            const std::vector<char*>& environment) {
  for (const auto& [ours, theirs] : request.descriptors) {
    if ((ours == theirs ? fcntl(ours, F_SETFD, 0) : dup2(ours, theirs)) < 0) return;
  }
  if (!request.folder.empty() && chdir(request.folder.c_str()) != 0) return;
  if (request.role == ChildRole::tool) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // A SIGKILL for our group no longer reaches it.
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    if (!is_ignored(signal)) std::signal(signal, SIG_DFL);
  }
  // Ignored signals are inherited. This program ignores the first two, and a host may ignore the last.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGCHLD}) std::signal(signal, SIG_DFL);
  unblock_all_signals(request.role == ChildRole::signal_monitor ? std::span<const int>(kTerminationSignals)
                                                                : std::span<const int>());
  execve(program.c_str(), words.data(), environment.data());  // execvp would hand unknown files to a shell.
}

struct Started {
  pid_t child = -1;
  int cause = 0;  // This is errno if the program could not be started.
};

// This uses vfork. fork would copy the page tables of a host that may hold hundreds of gigabytes, and run its fork
// handlers. posix_spawn cannot make a tool die with us.
[[gnu::noinline]] Started start(const std::filesystem::path& program, const Spawn& request,
                                const std::vector<char*>& words, const std::vector<char*>& environment) {
  // No handler may run in the child while it shares this memory.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  volatile int cause = 0;
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  const pid_t child = vfork();
  if (child == 0) {
    become(program, request, words, environment);
    cause = errno;
    _exit(EXIT_FAILURE);
  }
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  if (child < 0) cause = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return {child, cause};
}

// The result is unset where the host ignores SIGCHLD, or has reaped the child itself.
std::optional<int> reap(pid_t child) {
  siginfo_t ended{};
  while (waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
  }
  forget_child(child);
  int status = 0;
  return waitpid(child, &status, WNOHANG) == child ? std::optional(status) : std::nullopt;
}

}  // namespace

std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  const std::vector<std::filesystem::path>& more_folders) {
  const std::string path = environment_variable("PATH").value_or("/bin:/usr/bin");
  std::vector<std::filesystem::path> folders;
  for (const std::string_view folder : split(path, ':')) folders.emplace_back(folder);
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

std::filesystem::path own_program() {
  std::error_code failure;
  std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", failure);
  if (failure) throw MachineError("/proc is not mounted, so this program cannot find its own files");
  return path;
}

pid_t spawn(const Spawn& request) {
  Call::current().stop_if_interrupted();
  std::vector<std::string> words = request.words;
  const auto program = contains(words.at(0), "/") ? std::filesystem::path(words[0]) : find_program(words[0]);
  if (!program) throw InputError(concat("cannot run ", words[0], ": there is no such program on PATH"));
  std::vector<std::string> environment = environment_with(request.environment);
  const std::vector<char*> word_pointers = pointers_to(words);
  const std::vector<char*> environment_pointers = pointers_to(environment);

  const BlockedSignals blocked;
  const auto [child, cause] = start(*program, request, word_pointers, environment_pointers);
  errno = cause;
  if (child < 0) throw MachineError("cannot start a process: " + system_error_text());
  if (request.role != ChildRole::users_program) watch_child(child);
  if (cause == 0) return child;
  wait_for(child);
  errno = cause;
  const Failure kind = errno == ENOMEM ? Failure::machine_lacks : Failure::bad_input;
  throw Error(kind, concat("cannot run ", words[0], ": ", system_error_text()));
}

int wait_for(pid_t child) { return reap(child).value_or(0); }

std::string ending_text(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return concat("exited with status ", WEXITSTATUS(wait_status));
  return concat("was killed by signal ", WTERMSIG(wait_status), " (", strsignal(WTERMSIG(wait_status)), ")");
}

Finished run_program(Spawn request) {
  PipeEnds output = open_pipe();
  // Outside the terminal's process group, reading from it would stop the tool.
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  request.descriptors = {
      {nothing.get(), STDIN_FILENO}, {output.writing.get(), STDOUT_FILENO}, {output.writing.get(), STDERR_FILENO}};
  request.role = ChildRole::tool;
  const pid_t child = spawn(request);
  output.writing = Descriptor();
  std::string text;
  try {
    text = read_to_end(output.reading.get());
  } catch (...) {
    kill(-child, SIGKILL);
    reap(child);
    throw;
  }
  const std::optional<int> ending = reap(child);
  Call::current().stop_if_interrupted();
  if (!ending)
    throw MachineError(
        concat("whether ", request.words[0], " succeeded is unknown, since this process ignores SIGCHLD"));
  const int status = *ending;
  if (WIFSIGNALED(status))
    throw MachineError(concat(request.words[0], " ", ending_text(status), ", perhaps for lack of memory"));
  return {.succeeded = status == 0, .output = std::move(text)};
}

}  // namespace warpbound

#pragma once

#include <sys/types.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <exception>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "support/descriptor.hpp"

namespace warpbound {

// This is not an Error, so that it also stops work that catches errors and carries on.
struct Interrupted : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "it was interrupted"; }
};

// Holds all the state of one request, for all its threads. The program is a single call. The library has one for each
// request, so that requests share nothing and leave nothing behind.
class Call {
 public:
  // `cuda_wheels` stands in for the variable WARPBOUND_CUDA_WHEELS, here and in children.
  explicit Call(std::optional<std::string> cuda_wheels = {}) : cuda_wheels_(std::move(cuda_wheels)) {}

  // Returns the call of this thread's innermost CallScope, or else the process's own.
  static Call& current();
  // A guest is any call but the process's own. It runs in another program's process, such as Python's.
  [[nodiscard]] bool is_guest() const;

  [[nodiscard]] const std::optional<std::string>& cuda_wheels() const { return cuda_wheels_; }

  // Any thread may call this. It kills the children, and the work ends at its next stop_if_interrupted().
  void interrupt();
  void stop_if_interrupted() const {
    if (is_interrupted_) throw Interrupted();
  }

  // A child must be dropped before it is reaped, since its number may then become another process's.
  void add_child(pid_t child);
  void drop_child(pid_t child);

  using FileId = std::pair<dev_t, ino_t>;
  void add_input(FileId file);
  [[nodiscard]] bool has_input(FileId file) const;

  // Keeps a pipe's contents as a file in memory, so that they can be read again.
  void keep_pipe(const std::filesystem::path& path, Descriptor copy);
  [[nodiscard]] std::optional<int> kept_pipe(const std::filesystem::path& path) const;

 private:
  std::optional<std::string> cuda_wheels_;
  std::atomic<bool> is_interrupted_ = false;
  mutable std::mutex mutex_;
  std::set<pid_t> children_;
  std::set<FileId> inputs_;
  std::map<std::filesystem::path, Descriptor> pipes_;
};

// While it lives, this thread works for the call. A guest's thread also gets the C locale and IEEE arithmetic, whatever
// the host has chosen: PyTorch can flush denormals, and a locale can have a decimal comma.
class CallScope {
 public:
  explicit CallScope(Call& call);
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

 private:
  Call* call_before_;
  locale_t locale_before_ = nullptr;
  std::fenv_t arithmetic_before_{};
};

}  // namespace warpbound

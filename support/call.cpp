#include "support/call.hpp"

#include <csignal>
#include <utility>

namespace warpbound {
namespace {

thread_local Call* call_of_thread = nullptr;

Call& call_of_process() {
  static Call call;
  return call;
}

// Kills the child's process group too, if it leads one.
void kill_child(pid_t child) {
  if (kill(-child, SIGKILL) != 0) kill(child, SIGKILL);
}

}  // namespace

Call& Call::current() { return call_of_thread != nullptr ? *call_of_thread : call_of_process(); }

bool Call::is_guest() const { return this != &call_of_process(); }

void Call::interrupt() {
  const std::lock_guard lock(mutex_);
  is_interrupted_ = true;
  for (const pid_t child : children_) kill_child(child);
}

void Call::add_child(pid_t child) {
  const std::lock_guard lock(mutex_);
  if (is_interrupted_) kill_child(child);
  children_.insert(child);
}

void Call::drop_child(pid_t child) {
  const std::lock_guard lock(mutex_);
  children_.erase(child);
}

void Call::add_input(FileId file) {
  const std::lock_guard lock(mutex_);
  inputs_.insert(file);
}

bool Call::has_input(FileId file) const {
  const std::lock_guard lock(mutex_);
  return inputs_.contains(file);
}

void Call::keep_pipe(const std::filesystem::path& path, Descriptor copy) {
  const std::lock_guard lock(mutex_);
  pipes_.emplace(path, std::move(copy));
}

std::optional<int> Call::kept_pipe(const std::filesystem::path& path) const {
  const std::lock_guard lock(mutex_);
  const auto kept = pipes_.find(path);
  return kept == pipes_.end() ? std::nullopt : std::optional(kept->second.get());
}

CallScope::CallScope(Call& call) : call_before_(std::exchange(call_of_thread, &call)) {
  if (!call.is_guest()) return;
  locale_before_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
  std::fegetenv(&arithmetic_before_);
  std::fesetenv(FE_DFL_ENV);
}

CallScope::~CallScope() {
  call_of_thread = call_before_;
  if (locale_before_ == nullptr) return;
  std::fesetenv(&arithmetic_before_);
  freelocale(uselocale(locale_before_));
}

}  // namespace warpbound

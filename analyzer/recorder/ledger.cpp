#include "analyzer/recorder/ledger.hpp"

#include <limits>

#include "models/base/demangle.hpp"

namespace warpbound {
namespace {

constexpr std::uint32_t kStillOpen = std::numeric_limits<std::uint32_t>::max();
// Records arrive within a second or so of their calls.
constexpr std::size_t kRememberedWindows = 1 << 16;

}  // namespace

Ledger::Ledger(const ProfileSettings& settings) : windowed_(settings.skip > 0 || settings.nvtx_range) {
  if (settings.kernel) filter_.emplace(*settings.kernel);
}

void Ledger::set_window(bool open, std::uint32_t call) {
  const std::lock_guard lock(mutex_);
  const bool is_open = !windows_.empty() && windows_.rbegin()->second == kStillOpen;
  if (open && !is_open) windows_[call] = kStillOpen;
  if (!open && is_open) windows_.rbegin()->second = call - 1;
  if (windows_.size() > kRememberedWindows) windows_.erase(windows_.begin());
}

bool Ledger::in_window(std::uint32_t call) const {
  const auto after = windows_.upper_bound(call);
  return !windowed_ || (after != windows_.begin() && call <= std::prev(after)->second);
}

bool Ledger::matches(std::string_view name) {
  if (!filter_) return true;
  const auto [entry, is_new] = filtered_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = filter_->accepts(std::string(name), demangle(std::string(name)));
  return entry->second;
}

bool Ledger::accepts_kernel(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return matches(name);
}

void Ledger::mark_counted(std::uint32_t call) {
  const std::lock_guard lock(mutex_);
  counted_calls_.insert(call);
}

void Ledger::add_launch(LaunchRecord launch, std::uint32_t call, std::int64_t start_ns, std::int64_t end_ns) {
  const std::lock_guard lock(mutex_);
  ++records_;
  if (!in_window(call)) return;
  changed_ = true;
  timeline_.add_kernel(launch.gpu, start_ns, end_ns);
  if (counted_calls_.contains(call)) launch.counted_as = call;
  if (matches(launch.name)) groups_.add(launch);
}

void Ledger::add_copy(int gpu, std::uint32_t call, std::int64_t start_ns, std::int64_t end_ns, CopyDirection direction,
                      bool pageable, double bytes) {
  const std::lock_guard lock(mutex_);
  if (!in_window(call)) return;
  changed_ = true;
  timeline_.add_copy(gpu, start_ns, end_ns, direction, pageable, bytes);
}

void Ledger::add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns) {
  const std::lock_guard lock(mutex_);
  timeline_.add_pause(gpu, start_ns, end_ns);
}

void Ledger::add_readings(GroupKey key, std::uint32_t call, Readings readings) {
  const std::lock_guard lock(mutex_);
  changed_ = true;
  groups_.add_readings(key, call, std::move(readings));
}

void Ledger::add_note(const std::string& note) {
  const std::lock_guard lock(mutex_);
  if (std::find(notes_.begin(), notes_.end(), note) != notes_.end()) return;
  changed_ = true;
  notes_.push_back(note);
}

PassScheduler::Moment Ledger::moment_of(GroupKey key) {
  const std::lock_guard lock(mutex_);
  return {.kernel_us = groups_.total_us(key), .program_us = groups_.total_us()};
}

double Ledger::longest_us() {
  const std::lock_guard lock(mutex_);
  return groups_.longest_us();
}

std::int64_t Ledger::records() {
  const std::lock_guard lock(mutex_);
  return records_;
}

std::optional<Report> Ledger::snapshot(bool last) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(changed_, false) && !last) return std::nullopt;
  ProgramSummary program{.complete = last};
  std::vector<GroupedKernel> kernels = groups_.kernels(program);
  const Timeline timeline = timeline_;
  Report report{.runs = {{.command = "profile", .notes = notes_}}};
  lock.unlock();  // Launches wait for this lock.

  timeline.summarize(program);
  report.runs.front().program = program;
  for (GroupedKernel& kernel : kernels) report.add(std::move(kernel.observation), kernel.gpu);
  return report;
}

}  // namespace warpbound

#include "analyzer/profiler/plans/pass_scheduler.hpp"

#include <algorithm>

namespace warpbound {
namespace {

// Any kernel may run only once, so each gets the first pass at its first launch, until there are this many.
constexpr std::size_t kCountedOnSight = 1024;
// The other passes go only to kernels with this share of the time, and this much time.
constexpr double kLeastShare = 0.003;
constexpr double kLeastKernelUs = 500;
// Counting may take this long, plus this share of the program's time. First passes may take twice as much.
constexpr double kAllowanceSeconds = 0.5;
constexpr double kAllowanceShare = 0.03;
// A loop has shown all its kernels once this many launches for each known kernel have brought none that wants the pass.
constexpr std::int64_t kQuietLaunchesPerKernel = 4;

bool matters(const PassScheduler::Moment& moment) {
  return moment.kernel_us >= kLeastKernelUs && moment.kernel_us >= kLeastShare * moment.program_us;
}

}  // namespace

std::optional<int> PassScheduler::wanted_pass(std::uint64_t done, const Moment& moment) const {
  const auto lacks = [&](int pass) { return (done >> pass & 1) == 0; };
  if (lacks(0)) return done_.size() < kCountedOnSight || matters(moment) ? std::optional(0) : std::nullopt;
  if (!matters(moment)) return std::nullopt;
  if (open_ && lacks(*open_)) return open_;
  for (int pass = 1; pass < passes_; ++pass) {
    if (lacks(pass)) return pass;
  }
  return std::nullopt;
}

PassScheduler::Step PassScheduler::plan(GroupKey key, const Moment& moment) {
  const auto known = done_.find(key);
  const std::optional<int> wanted = wanted_pass(known == done_.end() ? 0 : known->second, moment);
  const bool has_room = counted_in_pass_ < kLaunchesPerPass;
  if (wanted && wanted == open_ && has_room) return {.count = true};

  const bool is_quiet = ++quiet_launches_ > caution_ * kQuietLaunchesPerKernel * (std::ssize(done_) - 1);
  const double allowance_s = (kAllowanceSeconds + kAllowanceShare * moment.elapsed_s) * (wanted == 0 ? 2 : 1);
  const bool may_change = !open_ || is_quiet || !has_room || wanted == 0;
  if (wanted && may_change && (moment.spent_s < allowance_s || done_.empty())) return {open_.has_value(), wanted, true};
  // Closing delivers the results, but reopening is slow, so an idle pass gets several more chances first.
  constexpr std::int64_t chances = 4;
  const bool is_abandoned =
      quiet_launches_ > chances * kQuietLaunchesPerKernel * std::max<std::int64_t>(std::ssize(done_), 16);
  return {.close = open_ && (is_abandoned || !has_room)};
}

void PassScheduler::opened(int pass) {
  // A new kernel has cut a later pass short, so the program was still starting up: wait longer before leaving again.
  constexpr std::int64_t more_caution = 4;
  if (pass == 0 && last_pass_ > 0) caution_ = more_caution;
  last_pass_ = pass;
  open_ = pass;
  counted_in_pass_ = 0;
  quiet_launches_ = 0;
}

void PassScheduler::counted(GroupKey key) {
  done_[key] |= std::uint64_t{1} << open_.value_or(0);
  ++counted_in_pass_;
  quiet_launches_ = 0;
}

}  // namespace warpbound

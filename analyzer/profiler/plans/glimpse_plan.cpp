#include "analyzer/profiler/plans/glimpse_plan.hpp"

#include <utility>

namespace warpbound {
namespace {

constexpr double kYoungSeconds = 0.5;
// For how long launches may wait in all, besides the first.
constexpr double kShortPatienceSeconds = 0.15;
constexpr double kLongPatienceSeconds = 10;
constexpr double kPatienceOfTheRun = 0.03;
constexpr std::size_t kMostUnsampled = 4096;

}  // namespace

bool GlimpsePlan::is_young(double age_s) const { return age_s - waited_s_ < kYoungSeconds; }

// A kernel that comes again and again within a few launches is in a loop of its own, as in a benchmark, which may be
// over before the next window.
GlimpsePlan::Claim GlimpsePlan::claim_for_repeat(GroupKey key, double age_s) {
  constexpr std::int64_t tight_loop = 8;
  constexpr std::int64_t wide_loop = 32;
  constexpr int most_claims = 3;  // Launches that always run beside others never get samples.
  constexpr int urgency_of_tight = 8;
  const int urgent = is_thorough_ ? 32 : 256;
  const auto found = unsampled_.find(key);
  if (found == unsampled_.end()) return Claim::none;
  Unsampled& kernel = found->second;
  const std::int64_t distance = launches_ - std::exchange(kernel.last_launch, launches_);
  kernel.urgency = distance > wide_loop ? 0 : kernel.urgency + (distance <= tight_loop ? urgency_of_tight : 1);
  if (kernel.urgency < urgent || kernel.claims == most_claims) return Claim::none;
  kernel.urgency = 0;
  ++kernel.claims;
  return is_thorough_ && waited_s_ < kLongPatienceSeconds + kPatienceOfTheRun * age_s ? Claim::wait : Claim::if_free;
}

GlimpsePlan::Claim GlimpsePlan::claim_for(GroupKey key, bool is_new, Size size, double age_s) {
  if (++launches_ == 1) return Claim::wait;
  if (!is_new) return claim_for_repeat(key, age_s);
  if (unsampled_.size() == kMostUnsampled) unsampled_.clear();
  unsampled_[key] = {launches_};
  const bool is_graph = size == Size::graph;
  const double brief_s = size == Size::large ? kShortPatienceSeconds : 0;
  const double patience_s = is_seasoned_ && !is_graph ? brief_s : kLongPatienceSeconds;
  if ((is_graph || (is_thorough_ && is_young(age_s))) && waited_s_ < patience_s) return Claim::wait;
  // Reading a window holds up the loading of further kernels.
  return is_thorough_ || !is_seasoned_ ? Claim::if_free : Claim::none;
}

}  // namespace warpbound

#pragma once

#include <unordered_map>

#include "models/program/launch_record.hpp"

namespace warpbound {

// Which launches get a short window of their own. Any kernel may run only once, or only for a moment, but the sampler
// is mostly busy reading, and a framework's first step shows new kernels by the hundred that a later window will see
// anyway.
class GlimpsePlan {
 public:
  enum class Claim { none, if_free, wait };
  enum class Size { small, large, graph };

  // `is_thorough`: whether launches may wait as a rule. `is_seasoned`: whether the process has already run for so long
  // that it is unlikely to end at once.
  GlimpsePlan(bool is_thorough, bool is_seasoned) : is_thorough_(is_thorough), is_seasoned_(is_seasoned) {}

  // `age_s` runs from the first launch.
  Claim claim_for(GroupKey key, bool is_new, Size size, double age_s);
  // The kernel has samples, and claims no more.
  void was_sampled(GroupKey key) { unsampled_.erase(key); }
  void add_wait(double seconds) { waited_s_ += seconds; }

  // Whether the program may end before samples that are read in the background would be of use.
  [[nodiscard]] bool is_hasty(double age_s) const { return !is_seasoned_ && is_young(age_s); }

 private:
  struct Unsampled {
    std::int64_t last_launch = 0;
    int urgency = 0;
    int claims = 0;
  };

  [[nodiscard]] bool is_young(double age_s) const;
  Claim claim_for_repeat(GroupKey key, double age_s);

  std::unordered_map<GroupKey, Unsampled> unsampled_;
  std::int64_t launches_ = 0;
  double waited_s_ = 0;
  bool is_thorough_;
  bool is_seasoned_;
};

}  // namespace warpbound

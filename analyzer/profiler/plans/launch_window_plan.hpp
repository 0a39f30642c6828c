#pragma once

#include <unordered_map>

#include "models/program/launch_record.hpp"

namespace warpbound {

// A benchmark of one operator makes fewer calls in a round than this, and a model's step more.
constexpr std::int64_t kSmallLoopCalls = 16;

// Decides which launches get a short sampling window of their own. Any kernel may run only once, or only for a moment.
// But the sampler is mostly busy reading, and a framework's first step shows hundreds of new kernels that a later
// window will see anyway.
class LaunchWindowPlan {
 public:
  enum class Request { none, if_free, wait };
  // A model has hundreds of PyTorch's own kernels, and begins with many that only fill its tensors.
  enum class Kind { small, large, graph, of_model, filling };

  // `may_delay_launches` allows launches to wait for the sampler as a rule. `is_long_running` says that the process has
  // already run for so long that it is unlikely to end at once.
  LaunchWindowPlan(bool may_delay_launches, bool is_long_running)
      : may_delay_launches_(may_delay_launches), is_long_running_(is_long_running) {}

  // `age_s` runs from the first launch.
  Request request_for(GroupKey key, bool is_new, Kind kind, double age_s);
  // The kernel has samples, and asks for no more windows.
  void was_sampled(GroupKey key) { unsampled_.erase(key); }
  // The first launch waits for the sampler's set-up, which is no part of the budgets.
  void add_wait(double seconds) { waited_s_ += launches_ > 1 ? seconds : 0; }
  // Called for every launch, after any request.
  void add_launch(GroupKey key, bool is_in_small_loop);
  // Returns true in a benchmark's loop, until each of its kernels has had its windows.
  [[nodiscard]] bool awaits_samples() const { return is_in_small_loop_ && launches_since_waiting_ <= kSmallLoopCalls; }

  // Returns true if the program may end before samples that are read in the background would be of use.
  [[nodiscard]] bool may_end_soon(double age_s) const { return !is_long_running_ && is_young(age_s); }

 private:
  struct Unsampled {
    std::int64_t last_launch = 0;
    int urgency = 0;
    int requests = 0;
  };

  [[nodiscard]] bool is_young(double age_s) const;
  Request request_for_repeat(GroupKey key, double age_s);

  std::unordered_map<GroupKey, Unsampled> unsampled_;
  std::int64_t launches_ = 0;
  double waited_s_ = 0;
  bool is_in_small_loop_ = false;
  std::int64_t launches_since_waiting_ = 0;  // since that of a kernel which may still ask for a window
  bool may_delay_launches_;
  bool is_long_running_;
};

}  // namespace warpbound

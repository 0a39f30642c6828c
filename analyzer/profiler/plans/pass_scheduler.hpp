#pragma once

#include <optional>
#include <unordered_map>

#include "models/program/launch_groups.hpp"

namespace warpbound {

// Decides which launches of a running program to count, and with which pass. Changing the pass costs tens of
// milliseconds and counting one more launch almost nothing, so a pass stays open until no kernel wants it any more.
class PassScheduler {
 public:
  struct Step {
    bool close = false;       // First close the open pass.
    std::optional<int> open;  // Then open this one.
    bool count = false;       // Then count this launch.
  };

  struct Moment {
    double kernel_us = 0;   // this kernel's time so far
    double program_us = 0;  // all kernels' time so far
    double elapsed_s = 0;
    double spent_s = 0;  // the time spent on counting
  };

  static constexpr int kLaunchesPerPass = 128;  // Room for each takes a megabyte, and a millisecond to set up.

  explicit PassScheduler(int passes) : passes_(passes) {}

  [[nodiscard]] Step plan(GroupKey key, const Moment& moment);

  // The caller reports what it did, which may be less than the plan.
  void opened(int pass);
  void closed() { open_.reset(); }
  void counted(GroupKey key);

 private:
  [[nodiscard]] std::optional<int> wanted_pass(std::uint64_t done, const Moment& moment) const;

  int passes_;
  std::unordered_map<GroupKey, std::uint64_t> done_;  // A bit is set for each pass that has counted the kernel.
  std::optional<int> open_;
  int counted_in_pass_ = 0;
  std::int64_t quiet_launches_ = 0;
  std::int64_t caution_ = 1;
  int last_pass_ = 0;
};

}  // namespace warpbound

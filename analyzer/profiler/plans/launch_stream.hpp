#pragma once

#include <cstdint>
#include <unordered_set>

#include "models/program/launch_record.hpp"

namespace warpbound {

// Watches the order of a program's launches, to tell when it has settled into a loop.
class LaunchStream {
 public:
  struct Step {
    bool is_new = false;     // This kernel or configuration has not been launched before.
    std::uint64_t site = 0;  // Its place in the loop: launches of one kernel that follow the same other one share it.
  };

  // `family` is the same for all of a kernel's configurations: a loop over changing shapes is still a loop.
  Step add(GroupKey key, GroupKey family);

  [[nodiscard]] bool is_steady() const;

  [[nodiscard]] std::int64_t launches_since_new() const { return since_new_family_; }
  // Returns the number of launches after which a loop has very likely come round.
  [[nodiscard]] std::int64_t period() const;

 private:
  std::unordered_set<GroupKey> keys_;
  std::unordered_set<GroupKey> families_;
  GroupKey previous_ = 0;
  std::int64_t since_new_family_ = 0;
};

}  // namespace warpbound

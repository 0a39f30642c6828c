#pragma once

#include <map>
#include <vector>

#include "models/program/launch_record.hpp"

namespace warpbound {

// Finds launches that ran beside another for a good part of their time, among the latest few thousand in any order.
class OverlapFinder {
 public:
  // Returns the places of the launches that this one shows to overlap, which may include its own. No launch is returned
  // twice.
  std::vector<GroupPlace> add(const GroupPlace& place, std::int64_t start_ns, std::int64_t end_ns);

 private:
  struct Launch {
    std::int64_t end_ns = 0;
    GroupPlace place;
    std::int64_t shared_ns = 0;
    bool was_named = false;
  };

  std::multimap<std::int64_t, Launch> by_start_;
};

}  // namespace warpbound

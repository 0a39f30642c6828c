#include "models/program/launch_record.hpp"

#include <functional>

namespace warpbound {

GroupKey mixed_key(GroupKey key, std::uint64_t value) {
  key = (key ^ value) * 0x9e3779b97f4a7c15ULL;
  return key ^ key >> 32;
}

GroupKey key_of(const LaunchRecord& launch) {
  GroupKey key =
      mixed_key(mixed_key(std::hash<std::string_view>()(launch.name), launch.gpu), launch.dynamic_shared_bytes);
  for (std::size_t axis = 0; axis < launch.grid.size(); ++axis)
    key = mixed_key(mixed_key(key, launch.grid[axis]), launch.block[axis]);
  return mixed_key(key, launch.code);
}

}  // namespace warpbound

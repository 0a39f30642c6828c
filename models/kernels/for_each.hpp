#pragma once

#include <cstddef>
#include <functional>

namespace warpbound {

// Calls work(index) for every index below `count`. The models start no threads, so a caller that wants them passes its
// own.
using ForEach = std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)>;

inline void in_order(std::size_t count, const std::function<void(std::size_t)>& work) {
  for (std::size_t index = 0; index < count; ++index) work(index);
}

}  // namespace warpbound

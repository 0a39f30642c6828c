#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace warpbound {

using RangeNames = std::shared_ptr<const std::vector<std::string>>;

// The NVTX ranges that are open. It may be told of them before the program uses CUDA.
class OpenRanges {
 public:
  // These work on the calling thread's stack for that domain. Both return the range's depth there, as NVTX does.
  int push(const void* domain, std::string name);
  int pop(const void* domain);

  // These are for ranges that belong to no thread.
  std::uint64_t start(std::string name);
  void end(std::uint64_t id);

  // Returns the ranges of a launch that the calling thread makes now, or null if there are none. A thread with no range
  // of its own, such as that of a framework's backward pass, gets those of the other threads.
  RangeNames names();
  bool is_open(const std::string& name);

 private:
  struct Range {
    const void* domain;
    std::string name;
  };

  std::mutex mutex_;
  std::map<std::thread::id, std::vector<Range>> stacks_;
  std::map<std::uint64_t, std::string> started_;
  std::uint64_t last_id_ = 0;
  std::map<std::thread::id, RangeNames> known_names_;  // a cache, which is cleared when a range opens or closes
};

}  // namespace warpbound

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
  // On the calling thread's stack for that domain. Both return the range's depth there, as NVTX does.
  int push(const void* domain, std::string name);
  int pop(const void* domain);

  // Ranges that belong to no thread.
  std::uint64_t start(std::string name);
  void end(std::uint64_t id);

  // For a launch that the calling thread makes now. A thread with none of its own works for the others, as a
  // framework's backward pass does. Null where there is none.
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
  std::map<std::thread::id, RangeNames> known_names_;  // until a range opens or closes
};

}  // namespace warpbound

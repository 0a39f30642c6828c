#pragma once

#include <cstdint>
#include <unordered_map>

namespace warpbound {

// Decides when to watch PyTorch's operators: from any call that is new, until the loop has come round twice.
class WatchPlan {
 public:
  // `place` is a hash of the call and the one before it. Returns true if it is new.
  bool add(std::uint64_t place);

  [[nodiscard]] bool is_settled() const { return is_settled_; }
  [[nodiscard]] bool is_due() const;
  // Returns the longest distance at which a call recurred while the program settled.
  [[nodiscard]] std::int64_t period() const { return period_; }

 private:
  std::unordered_map<std::uint64_t, std::int64_t> last_seen_;
  std::int64_t calls_ = 0;
  std::int64_t watched_calls_ = 0;
  std::int64_t last_new_ = 0;
  std::int64_t period_ = 0;
  bool is_settled_ = false;
};

}  // namespace warpbound

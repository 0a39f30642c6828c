#pragma once

#include <cstdint>
#include <unordered_map>

namespace warpbound {

// Decides when to watch PyTorch's operators: from any call that is new, until the loop has come round twice. A program
// whose shapes never settle is watched only for a few steps now and then.
class WatchPlan {
 public:
  // `place` is a hash of the call and the one before it, and `family` the same without their shapes. Returns true if
  // the place is new.
  bool add(std::uint64_t place, std::uint64_t family);

  [[nodiscard]] bool is_settled() const { return places_.is_settled; }
  [[nodiscard]] bool is_due() const { return !families_.is_settled || calls_ < watched_until_; }
  // Returns about the calls of a step, once it is settled.
  [[nodiscard]] std::int64_t period() const { return places_.period; }

 private:
  struct Recurrence {
    std::unordered_map<std::uint64_t, std::int64_t> last_seen;
    std::int64_t last_new = 0;
    std::int64_t period = 0;  // the longest distance at which a hash recurred before it settled
    bool is_settled = false;

    bool add(std::uint64_t hash, std::int64_t call);
  };

  Recurrence places_;
  Recurrence families_;
  std::int64_t calls_ = 0;
  std::int64_t watched_until_ = 0;
  std::int64_t next_watch_ = 0;
  std::int64_t last_unwatched_ = 0;
};

}  // namespace warpbound

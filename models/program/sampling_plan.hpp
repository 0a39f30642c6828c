#pragma once

#include <cstdint>

namespace warpbound {

// When to sample. Reading a sample takes the processor some thirty times as long as the sample lasts, so a few short
// windows make a burst, which is read while none is taken. Bursts follow each other while the program shows new
// kernels, and then grow rarer.
class SamplingPlan {
 public:
  static constexpr std::int64_t kWindowNs = 2'000'000;
  static constexpr std::int64_t kBurstNs = 10'000'000;  // of windows
  // Samples that do not fit are lost, so there is room for a window that is closed late.
  static constexpr std::int64_t kRoomNs = 2 * kBurstNs;

  void saw_new_kernel() { bursts_since_new_ = 0; }

  // `for_new_kernel`: for a launch that is being made, rather than for whatever runs.
  [[nodiscard]] bool allows_window(std::int64_t now_ns, bool for_new_kernel) const;
  [[nodiscard]] std::int64_t room_in_burst_ns() const { return kBurstNs - sampled_ns_; }
  void add_window(std::int64_t start_ns, std::int64_t end_ns);

  [[nodiscard]] bool should_read(std::int64_t now_ns) const;
  // Returns how long the burst's windows lasted.
  std::int64_t end_burst(std::int64_t now_ns);

  [[nodiscard]] bool has_windows() const { return sampled_ns_ > 0; }
  [[nodiscard]] int bursts_since_new() const { return bursts_since_new_; }

 private:
  [[nodiscard]] double credit_at(std::int64_t now_ns) const;

  std::int64_t sampled_ns_ = 0;
  std::int64_t first_start_ns_ = 0;
  std::int64_t last_end_ns_ = 0;
  std::int64_t last_read_ns_ = 0;
  double spent_bursts_ = 0;  // as of the last reading
  int bursts_since_new_ = 0;
};

}  // namespace warpbound

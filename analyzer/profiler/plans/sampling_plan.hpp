#pragma once

#include <cstdint>

namespace warpbound {

// Decides when to sample. A window must be read before the next can open, which takes a core some 25 times as long as
// the window lasted. Windows follow each other while the program shows new kernels, and then grow rarer.
class SamplingPlan {
 public:
  // A periodic window lasts this long.
  static constexpr std::int64_t kWindowNs = 16'000'000;
  // A launch window lasts this long from its launch. Further new kernels prolong it up to kLongestNs.
  static constexpr std::int64_t kLaunchWindowNs = 2'000'000;
  static constexpr std::int64_t kLongestNs = kWindowNs;
  // Samples that do not fit are lost, so there is room for a window that is closed late.
  static constexpr std::int64_t kRoomNs = 2 * kLongestNs;

  void saw_new_kernel() { windows_since_new_ = 0; }

  // `for_new_kernel` asks about a launch window rather than a periodic one.
  [[nodiscard]] bool allows_window(std::int64_t now_ns, bool for_new_kernel) const;
  void add_window(std::int64_t start_ns, std::int64_t end_ns);

  [[nodiscard]] int windows_since_new() const { return windows_since_new_; }

 private:
  [[nodiscard]] double credit_at(std::int64_t now_ns) const;

  std::int64_t last_end_ns_ = 0;
  double spent_windows_ = 0;  // as of `last_end_ns_`
  int windows_since_new_ = 0;
};

}  // namespace warpbound

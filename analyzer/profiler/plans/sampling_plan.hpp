#pragma once

#include <cstdint>

namespace warpbound {

// When to sample. A window must be read before the next can open, which takes a core some twenty-five times as long as
// the window lasted. Windows follow each other while the program shows new kernels, and then grow rarer.
class SamplingPlan {
 public:
  // For whatever runs.
  static constexpr std::int64_t kWindowNs = 16'000'000;
  // From the launch of a new kernel. Further ones prolong the window up to its longest.
  static constexpr std::int64_t kGlimpseNs = 2'000'000;
  static constexpr std::int64_t kLongestNs = kWindowNs;
  // Samples that do not fit are lost, so there is room for a window that is closed late.
  static constexpr std::int64_t kRoomNs = 2 * kLongestNs;

  void saw_new_kernel() { windows_since_new_ = 0; }

  // `for_new_kernel`: for a launch that is being made, rather than for whatever runs.
  [[nodiscard]] bool allows_window(std::int64_t now_ns, bool for_new_kernel) const;
  void add_window(std::int64_t start_ns, std::int64_t end_ns);

  [[nodiscard]] int windows_since_new() const { return windows_since_new_; }

 private:
  [[nodiscard]] double credit_at(std::int64_t now_ns) const;

  std::int64_t last_end_ns_ = 0;
  double spent_windows_ = 0;  // as of then
  int windows_since_new_ = 0;
};

}  // namespace warpbound

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace warpbound {

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kMiB = 1024 * kKiB;
constexpr std::int64_t kGiB = 1024 * kMiB;

constexpr double microseconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; }
// Returns the time from one moment to another, or 0 if that is the earlier one.
constexpr double elapsed_us(std::int64_t from_ns, std::int64_t to_ns) {
  return microseconds(std::max<std::int64_t>(0, to_ns - from_ns));
}

using Dim3 = std::array<std::int64_t, 3>;

constexpr std::int64_t volume(const Dim3& size) { return size[0] * size[1] * size[2]; }

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t unit) { return (value + unit - 1) / unit; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) { return divide_up(value, unit) * unit; }

// Interpolates linearly between the nearest ranks. `values` must not be empty.
inline double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], rank - std::floor(rank));
}

// Finds where `is_past` turns from false to true between the bounds.
template <class Predicate>
double bisect(double low, double high, int steps, Predicate&& is_past) {
  for (int step = 0; step < steps; ++step) {
    const double middle = (low + high) / 2;
    (is_past(middle) ? high : low) = middle;
  }
  return (low + high) / 2;
}

}  // namespace warpbound

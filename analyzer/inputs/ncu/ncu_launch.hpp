#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpbound {

struct MetricNameHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// A file's launches share the names of their metrics, which are long and many.
using MetricNumbers = std::unordered_map<std::string, std::size_t, MetricNameHash, std::equal_to<>>;

// One launch as Nsight Compute printed it, in whichever form. What the form leaves out is empty.
struct NcuLaunch {
  std::string kernel;
  std::string device;  // The GPU's index in the profiled process.
  std::string process;
  std::string capability;
  std::string block;
  std::string grid;
  std::string device_name;
  std::string invocations;  // A summary's number of launches, over which its metrics are means.
  bool is_cut_short = false;
  bool is_debug_build = false;
  std::shared_ptr<const MetricNumbers> numbers_of_metrics;
  // Each metric's number, and its value in base units: nanoseconds, bytes, hertz, percent.
  std::vector<std::pair<std::size_t, double>> metrics;

  [[nodiscard]] std::optional<double> get(std::string_view metric) const {
    if (metrics.empty()) return std::nullopt;
    const auto number = numbers_of_metrics->find(metric);
    if (number == numbers_of_metrics->end()) return std::nullopt;
    const auto found =
        std::find_if(metrics.begin(), metrics.end(), [&](const auto& each) { return each.first == number->second; });
    return found == metrics.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::optional<double> first_of(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      if (const auto value = get(name)) return value;
    }
    return std::nullopt;
  }
};

inline std::optional<double> product(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a * *b) : std::nullopt;
}

inline std::optional<double> quotient(std::optional<double> above, std::optional<double> below) {
  constexpr double nothing = 1e-9;  // This is far below the last digit that is printed.
  return above && below > nothing ? std::optional(*above / *below) : std::nullopt;
}

inline std::optional<double> either(std::optional<double> first, std::optional<double> second) {
  return first ? first : second;
}

}  // namespace warpbound

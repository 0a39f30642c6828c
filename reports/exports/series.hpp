#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/data/report.hpp"

namespace warpbound {

enum class Better { smaller, bigger };

// A figure that dashboards follow from build to build. Users' histories hang on the names: only add.
struct Series {
  std::string_view name;
  std::string_view unit;
  Better better;
  std::string_view metric;  // OpenMetrics wants base units,
  double to_base_unit;      // which this factor gives
  std::string_view help;
  std::optional<double> (*of)(const KernelReport&);
};

std::span<const Series> all_series();

// Rounded as the JSON report rounds it. Arithmetic starts from this, so that a saved report exports the same digits.
double as_saved(double value);

// As the JSON report writes it.
std::string exported_number(double value);

}  // namespace warpbound

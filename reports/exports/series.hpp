#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/data/report.hpp"

namespace warpbound {

enum class Better { smaller, bigger };

// A figure that dashboards follow from build to build. Users' histories depend on the names, so never change one.
struct Series {
  std::string_view name;
  std::string_view unit;
  Better better;
  std::string_view metric;  // The name in OpenMetrics, which wants base units.
  double to_base_unit;      // The factor from `unit` to the base unit.
  std::string_view help;
  std::optional<double> (*of)(const KernelReport&);
};

std::span<const Series> all_series();

// Rounds as the JSON report does. Arithmetic starts from this, so that a saved report exports the same digits.
double as_saved(double value);

// Writes the number as the JSON report does.
std::string exported_number(double value);

}  // namespace warpbound

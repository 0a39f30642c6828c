#include "analyzer/inputs/text/unit_scales.hpp"

#include <cmath>
#include <map>

namespace warpbound {

std::optional<double> nanoseconds_per(std::string_view unit) {
  static const std::map<std::string_view, double> prefixes{{"n", 1},        {"u", 1e3}, {"\u00b5", 1e3},
                                                           {"\u03bc", 1e3}, {"m", 1e6}, {"", 1e9}};
  for (const std::string_view second : {"s", "sec", "second"}) {
    if (!unit.ends_with(second)) continue;
    const auto prefix = prefixes.find(unit.substr(0, unit.size() - second.size()));
    if (prefix != prefixes.end()) return prefix->second;
  }
  return std::nullopt;
}

std::optional<double> prefix_scale(std::string_view unit, std::string_view base, double kilo) {
  if (!unit.ends_with(base)) return std::nullopt;
  unit.remove_suffix(base.size());
  if (unit.empty()) return 1;
  const std::size_t place = std::string_view("kmgtp").find(unit.front());
  if (place == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "i")) return std::nullopt;
  return std::pow(unit.size() > 1 ? 1024 : kilo, place + 1);
}

}  // namespace warpbound

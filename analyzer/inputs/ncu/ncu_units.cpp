#include "analyzer/inputs/ncu/ncu_units.hpp"

#include <string>

#include "analyzer/inputs/text/unit_scales.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

enum class Dimension { other, time, bytes, frequency };

struct SimpleUnit {
  Dimension dimension = Dimension::other;
  double scale = 1;
};

SimpleUnit simple_unit(std::string_view unit) {
  if (const auto time = nanoseconds_per(unit)) return {Dimension::time, *time};
  for (const std::string_view base : {"byte", "hz"}) {
    if (!unit.ends_with(base)) continue;
    const auto scale = prefix_scale(unit, base, 1000);
    if (!scale) throw InputError(concat("unknown unit '", unit, "'"));
    return {base == "byte" ? Dimension::bytes : Dimension::frequency, *scale};
  }
  return {};
}

// Times, rates and bytes have units of several sizes, so an unknown or missing unit must be refused rather than
// guessed.
bool suits(std::string_view metric, SimpleUnit above, SimpleUnit below) {
  if (contains(metric, ".pct")) return true;
  if (metric.starts_with("gpu__time_duration")) return above.dimension == Dimension::time;
  if (metric.ends_with(".per_second") && above.dimension != Dimension::frequency && below.dimension != Dimension::time)
    return false;
  const bool counts_bytes = contains(metric, "_bytes") || metric.starts_with("launch__shared_mem");
  return !counts_bytes || above.dimension == Dimension::bytes;
}

}  // namespace

double unit_scale(std::string_view metric, std::string_view unit) {
  constexpr double nanoseconds_per_second = 1e9;
  const std::string text = lowercase(unit);
  const std::size_t slash = text.find('/');
  const SimpleUnit above = simple_unit(text.substr(0, slash));
  const SimpleUnit below = slash == std::string::npos ? SimpleUnit{} : simple_unit(text.substr(slash + 1));
  if (!suits(metric, above, below)) {
    throw InputError(unit.empty()
                         ? "it has no unit; keep the export's units, which on the raw page are the row below the header"
                         : concat("unknown unit '", unit, "'; Nsight Compute writes such as us, Kbyte and Gbyte/s"));
  }
  return below.dimension == Dimension::time ? above.scale * nanoseconds_per_second / below.scale : above.scale;
}

}  // namespace warpbound

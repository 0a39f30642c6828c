#include "analyzer/inputs/ncu/ncu_shape.hpp"

#include <algorithm>
#include <string>

#include "analyzer/inputs/text/locale_numbers.hpp"
#include "models/base/strings.hpp"
#include "models/data/architecture.hpp"
#include "models/occupancy.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

// Reads "(64, 1, 1)", or the GUI's "  64,   1,   1". A total such as 1,048,576 differs in having no spaces, and three
// digits in each group.
std::optional<Dim3> dimensions_in(std::string text) {
  const bool is_bracketed = text.starts_with('(');
  text = replace_all(text.substr(0, text.find(')')).substr(is_bracketed ? 1 : 0), ";", ",");
  const bool is_spaced = contains(text, ", ");
  if (is_spaced) text = replace_all(text, ", ", "x");
  const auto parts = split(text, is_spaced ? 'x' : ',');
  if (parts.size() != 3 || (!is_bracketed && !is_spaced && parts.back().size() == 3)) return std::nullopt;
  Dim3 size{};
  for (std::size_t axis = 0; axis < parts.size(); ++axis)
    size[axis] = whole<std::int64_t>(count_in(parts[axis])).value_or(0);
  return size;
}

std::optional<Dim3> size_of(const NcuLaunch& launch, std::string_view what, const std::string& text) {
  const auto metric = [&](std::string_view suffix) { return launch.get(concat("launch__", what, suffix)); };
  std::optional<Dim3> size = dimensions_in(text);
  if (!size && metric("_dim_x") && metric("_dim_y") && metric("_dim_z")) {
    size = Dim3{*whole<std::int64_t>(metric("_dim_x")), *whole<std::int64_t>(metric("_dim_y")),
                *whole<std::int64_t>(metric("_dim_z"))};
  }
  if (!size) size = Dim3{whole<std::int64_t>(either(metric("_size"), count_in(text))).value_or(0), 1, 1};
  const auto [x, y, z] = *size;
  // A graph or a range that was profiled as one has sizes of 0.
  return std::min({x, y, z}) > 0 ? std::optional(parse_dim3(concat(x, ",", y, ",", z))) : std::nullopt;
}

}  // namespace

std::optional<double> count_in(std::string_view text) {
  const auto count = LocaleNumbers::read_whole(text);
  return count >= 0.0 ? count : std::nullopt;
}

std::optional<Dim3> grid_of(const NcuLaunch& launch) { return size_of(launch, "grid", launch.grid); }
std::optional<Dim3> block_of(const NcuLaunch& launch) { return size_of(launch, "block", launch.block); }

BlockLimits limits_of(const NcuLaunch& launch) {
  BlockLimits limits;
  for (const Resource resource : all_of<Resource>()) {
    const std::string word = resource == Resource::shared_memory ? "shared_mem" : name_of(resource);
    limits[resource] = whole<int>(launch.get("launch__occupancy_limit_" + word));
  }
  return limits;
}

std::optional<int> stated_blocks_per_sm(const NcuLaunch& launch, std::optional<double> warps_per_sm) {
  const BlockLimits limits = limits_of(launch);
  std::optional<int> blocks;
  if (limits[Resource::registers] && limits[Resource::shared_memory] && limits[Resource::warps] &&
      limits[Resource::blocks]) {
    blocks = tightest(limits);
  } else if (const auto block = block_of(launch)) {
    const auto warps =
        either(launch.get("sm__maximum_warps_avg_per_active_cycle"),
               product(launch.get("sm__maximum_warps_per_active_cycle_pct"), product(warps_per_sm, 0.01)));
    blocks = whole<int>(quotient(warps, std::ceil(static_cast<double>(volume(*block)) / kWarpSize)));
  }
  return blocks > 0 ? blocks : std::nullopt;
}

std::optional<int> other_factor_of_wave(const NcuLaunch& launch, std::optional<double> factor) {
  constexpr double rounding = 0.00501;
  constexpr double beyond_any_gpu = 4096;
  const auto waves = launch.get("launch__waves_per_multiprocessor");
  const auto grid = grid_of(launch);
  if (!(waves > rounding) || !grid || !(factor > 0.0) || launch.get("launch__cluster_size") > 1.0) return std::nullopt;
  const double blocks = static_cast<double>(volume(*grid)) / *factor;
  const double least = std::ceil(blocks / (*waves + rounding)), most = std::floor(blocks / (*waves - rounding));
  return least == most && most < beyond_any_gpu ? std::optional(static_cast<int>(most)) : std::nullopt;
}

}  // namespace warpbound

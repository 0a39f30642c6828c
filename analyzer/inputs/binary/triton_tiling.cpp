#include "analyzer/inputs/binary/triton_tiling.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

struct Dot {
  int rows = 0, columns = 0, depth = 0, element_bytes = 0;
  bool takes_a_result = false;  // of an earlier product, as its left operand
};

// The patterns admit only a few digits, so these numbers are small.
std::vector<int> shape_of(std::string_view text) {
  std::vector<int> shape;
  for (const std::string_view size : split(text, 'x')) shape.push_back(std::stoi(std::string(size)));
  return shape;
}

double volume_of(const std::vector<int>& shape) {
  return std::accumulate(shape.begin(), shape.end(), shape.empty() ? 0.0 : 1.0, std::multiplies());
}

int bytes_of_element(std::string_view type) {
  return type.ends_with("64") ? 8 : type.ends_with("32") ? 4 : type.ends_with("16") ? 2 : 1;
}

// The names of the values in a line, with its result first.
std::vector<std::string_view> values_in(std::string_view line) {
  std::vector<std::string_view> values;
  while (const RegexMatch value = regex_search<R"(%[\w.]++)">(line)) {
    values.push_back(value[0]);
    line.remove_prefix(value.stop());
  }
  return values;
}

Tiling tiling_of(const std::vector<Dot>& products) {
  const Dot& first = products.front();
  const auto continues_first = [&](const Dot& later) {
    return later.takes_a_result && later.rows == first.rows && later.depth == first.columns &&
           later.columns == first.depth;
  };
  return {.tile = {first.rows, first.columns},
          .products = static_cast<int>(products.size()),
          .depth = first.depth,
          .element_bytes = first.element_bytes,
          .is_chained = 2 * std::ranges::count_if(products, continues_first) == std::ssize(products)};
}

}  // namespace

Tiling tiling_in_ttir(std::string_view ttir) {
  // Causal attention has the same products in two loops, one after the other.
  std::vector<std::vector<Dot>> loops(1);
  Tiling loaded;
  bool reduces = false;
  int grid_axes = 0;
  std::set<std::string_view> from_products;  // the values that depend on a product's result
  for (const std::string_view whole : split(ttir, '\n')) {
    // Attributes have types of their own, as with a product of FP8 or a load that checks its bounds.
    const std::string line = regex_replace<R"(\{[^{}]*+\})">(whole, "");
    const std::vector<std::string_view> values = values_in(whole);
    if (contains(line, "scf.for ")) loops.emplace_back();
    reduces |= contains(line, "\"tt.reduce\"") || contains(line, "\"tt.scan\"");
    if (const auto id = regex_search<R"(= tt\.get_program_id ([xyz]))">(line))
      grid_axes = std::max(grid_axes, id[1][0] - 'x' + 1);
    const auto is_from_product = [&](std::string_view value) { return from_products.contains(value); };
    const auto dot = regex_search<
        R"(^[^=]*+= tt\.dot [^:]*+: tensor<([1-9]\d{0,3}x[1-9]\d{0,3})x(\w++)> \* tensor<\d++x([1-9]\d{0,3})x\w++>)">(
        line);
    if (dot && values.size() > 1) {
      const std::vector<int> left = shape_of(dot[1]);
      loops.back().push_back(
          {left[0], shape_of(dot[3])[0], left[1], bytes_of_element(dot[2]), is_from_product(values[1])});
    } else if (
        const auto load = regex_search<
            R"(^[^=]*+= tt\.(?:descriptor_)?load [^<]*+<(?:tensor<)?([1-9]\d{0,6}(?:x[1-9]\d{0,6}){0,4})x(?:!tt\.ptr<)?([a-z]\w*+))">(
            line)) {
      const auto size_of = [](const std::vector<int>& shape) { return std::pair(volume_of(shape), shape.size()); };
      if (size_of(shape_of(load[1])) > size_of(loaded.tile))
        loaded = {.tile = shape_of(load[1]), .element_bytes = bytes_of_element(load[2])};
    }
    if (!values.empty() && (dot || std::any_of(values.begin() + 1, values.end(), is_from_product)))
      from_products.insert(values.front());
  }
  const std::vector<Dot>& products = *std::ranges::max_element(loops, {}, &std::vector<Dot>::size);
  Tiling tiling = products.empty() ? loaded : tiling_of(products);
  tiling.reduces = reduces;
  tiling.grid_axes = grid_axes;
  return tiling;
}

Tiling tiling_in_ptx(std::string_view ptx, int warps, int stages, std::int64_t shared_bytes) {
  constexpr int rows_per_warp = 16, warps_per_group = 4, most_columns = 256, most_instructions = 1024;
  std::vector<Dot> products;
  // A product's instructions add to one or more sets of registers. They are one group, or with the left operand in
  // registers a group for each step along K.
  std::set<std::string_view> sums, running_sums;
  Dot product;
  int instructions = 0;
  for (const std::string_view line : split(ptx, '\n')) {
    if (const auto mma =
            regex_search<R"(^\s*+wgmma\.mma_async[a-z.]*m64(n[1-9]\d{0,2}k[1-9]\d?)\.\w++\.(\w++)\S*+ \{(%\w++))">(
                line)) {
      if (++instructions > most_instructions) return {};
      const std::vector<int> shape = shape_of(regex_replace<R"(n(\d++)k)">(mma[1], "$1x"));
      product = {0, shape[0], product.depth + shape[1], bytes_of_element(mma[2]),
                 regex_matches<R"(\},\s*+\{)">(line)};  // A list of registers follows the sums.
      sums.insert(mma[3]);
    } else if (contains(line, "wgmma.commit_group") && !sums.empty()) {
      const int sets = static_cast<int>(sums.size());
      if (sums == running_sums && product.takes_a_result) {
        products.back().depth += product.depth / sets;
      } else {
        products.push_back({rows_per_warp * warps * sets, product.columns, product.depth / sets, product.element_bytes,
                            product.takes_a_result});
      }
      running_sums = std::exchange(sums, {});
      product = {};
    } else if (line.starts_with("$L__BB") || regex_matches<R"(wgmma\.wait_group\S*+ 0;)">(line)) {
      running_sums.clear();
    }
  }
  if (products.empty()) return {};
  const Tiling tiling = tiling_of(products);
  // These may be the two loops of causal attention, or the one of a backward pass.
  if (tiling.is_chained && products.size() > 2) return {};
  const Dot& first = products.front();
  const std::int64_t stage_bytes = std::int64_t{first.rows + first.columns} * first.depth * first.element_bytes;
  const bool is_settled = warps == warps_per_group || first.columns == most_columns || tiling.is_chained ||
                          (products.size() == 1 && shared_bytes == stages * stage_bytes);
  return is_settled ? tiling : Tiling{};
}

}  // namespace warpbound

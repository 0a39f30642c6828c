#include "support/numbers.hpp"

#include <charconv>
#include <cmath>

#include "models/base/errors.hpp"
#include "models/base/named_enum.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

double parse_scaled(std::string_view text, double step) {
  constexpr std::string_view prefixes = "kmgt";
  constexpr double largest = 1e24;
  std::string digits = lowercase(trim(text));
  if (digits.ends_with('b')) digits.pop_back();
  if (digits.ends_with('i')) {
    digits.pop_back();
    step = 1024;
  }
  double scale = 1;
  if (const std::size_t power = digits.empty() ? std::string::npos : prefixes.find(digits.back());
      power != std::string::npos) {
    scale = std::pow(step, power + 1);
    digits.pop_back();
  }
  const auto number = plain_number(digits);
  if (!number) {
    throw InputError(concat("'", text, "' is not a number",
                            contains(text, ",") ? "; write it with a decimal point and no thousands separator" : ""));
  }
  if (*number < 0) throw InputError(concat("'", text, "' is negative"));
  if (*number * scale > largest) throw InputError(concat("'", text, "' is too large"));
  return *number * scale;
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole_text = read.ec == std::errc() && read.ptr == text.data() + text.size();
  return whole_text && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

double parse_size(std::string_view text) { return parse_scaled(text, 1024); }

double parse_quantity(std::string_view text) {
  const std::string word = lowercase(trim(text));
  if (word.ends_with('b') && plain_number(word.substr(0, word.size() - 1)))
    throw InputError(concat("'", text, "' has an unknown suffix; a billion is G"));
  return parse_scaled(text, 1000);
}

double parse_measure(std::string_view text) {
  const double value = parse_quantity(text);
  constexpr double implausible = 1e8;
  if (!plain_number(text) && (trim(text).ends_with('m') || value >= implausible))
    throw InputError(concat("'", text, "' has a suffix, but the unit is fixed; write a plain number"));
  return value;
}

std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most) {
  const double value = parse_size(text);
  if (value != std::floor(value)) throw InputError(concat("'", text, "' is not a whole number"));
  if (value < static_cast<double>(least) || value > static_cast<double>(most)) {
    throw InputError(concat("'", text, "' is not between ", count_text(least), " and ", count_text(most)));
  }
  return static_cast<std::int64_t>(value);
}

int parse_int(std::string_view text, int least, int most) { return static_cast<int>(parse_count(text, least, most)); }

Dim3 parse_dim3(std::string_view text) {
  constexpr std::int64_t largest_side = std::int64_t{1} << 40;
  constexpr double largest_volume = 1e18;
  const std::string listed = replace_all(lowercase(text), "x", ",");
  const std::vector<std::string_view> sides = split(listed, ',');
  if (sides.size() > 3) throw InputError(concat("'", text, "' has more than three dimensions"));
  Dim3 size{1, 1, 1};
  double product = 1;
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    if (axis > 0 && sides[axis].size() > 1 && sides[axis].starts_with('0')) {
      throw InputError(concat("'", text, "' looks like one number, but commas separate dimensions"));
    }
    size[axis] = parse_count(sides[axis], 1, largest_side);
    product *= static_cast<double>(size[axis]);
  }
  if (product > largest_volume) throw InputError(concat("'", text, "' is too large"));
  return size;
}

std::vector<std::int64_t> parse_counts(std::string_view text, std::int64_t least, std::int64_t most) {
  constexpr std::size_t longest_list = 4096;
  std::vector<std::int64_t> counts;
  for (const std::string_view item : split(text, ',')) {
    const std::string range = replace_all(std::string(item), "..", ":");
    const std::vector<std::string_view> parts = split(range, ':');
    if (parts.size() > 3) throw InputError(concat("'", item, "' is not FIRST:LAST or FIRST:LAST:STEP"));
    const std::int64_t first = parse_count(parts[0], least, most);
    const std::int64_t last = parts.size() > 1 ? parse_count(parts[1], first, most) : first;
    const std::int64_t step = parts.size() > 2 ? parse_count(parts[2], 1, most) : 0;
    if (first == 0 && last > 0 && step == 0) throw InputError(concat("'", item, "' starts at 0, so it needs a step"));
    for (std::int64_t count = first; count <= last; count += step > 0 ? step : std::max<std::int64_t>(count, 1)) {
      if (counts.size() == longest_list) throw InputError(concat("'", text, "' has more than 4,096 values"));
      counts.push_back(count);
    }
  }
  return counts;
}

bool parse_switch(std::string_view text) {
  return choose(text, {"false", "true", "no", "yes", "0", "1"}, "value") % 2 == 1;
}

}  // namespace warpbound

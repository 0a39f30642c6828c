#include "models/base/number_text.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

std::string scaled_text(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= step && unit + 1 != units.end(); ++unit) value /= step;
  return concat(number_text(value), " ", *unit);
}

}  // namespace

std::string fixed_text(double value, int decimals) {
  std::array<char, 400> digits{};  // The largest double has 309.
  const auto written = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals);
  return {digits.begin(), written.ptr};
}

std::string number_text(double value) {
  const double size = std::abs(value);
  if (!(size < 1e18)) return fixed_text(value, 0);
  if (size >= 99.95 || value == std::round(value)) return count_text(std::llround(value));
  return fixed_text(value, size >= 9.995 ? 1 : size >= 0.1 ? 2 : 3);
}

std::string count_text(std::int64_t value) {
  std::string text = std::to_string(value);
  const std::size_t sign = value < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string percent_text(double fraction) {
  const bool would_read_as_zero = fraction > 0.0005 && fraction < 0.01;
  return fixed_text(100 * fraction, would_read_as_zero ? 1 : 0) + "%";
}

std::string bytes_text(double bytes) { return scaled_text(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string time_text(double microseconds) { return scaled_text(microseconds, 1000, {"us", "ms", "s"}); }

std::string rate_text(double billions_per_s, std::string_view unit) {
  return concat(scaled_text(billions_per_s, 1000, {"G", "T", "P"}), unit, "/s");
}

std::string speedup_text(double factor) { return fixed_text(factor, factor < 2 ? 2 : factor < 20 ? 1 : 0) + "x"; }

std::string plural(std::int64_t count, std::string_view noun) {
  return concat(count_text(count), " ", noun, count == 1 ? "" : "s");
}

std::string ordinal_text(int place) {
  constexpr std::array<std::string_view, 10> words{"first", "second",  "third",  "fourth", "fifth",
                                                   "sixth", "seventh", "eighth", "ninth",  "tenth"};
  constexpr std::array<std::string_view, 4> endings{"th", "st", "nd", "rd"};
  if (place >= 1 && place <= 10) return std::string(words[place - 1]);
  const bool teen = place % 100 / 10 == 1;
  return concat(place, endings[teen || place % 10 > 3 ? 0 : place % 10]);
}

std::string size_label(const Dim3& size) {
  return concat(size[0], size[1] * size[2] > 1 ? concat("x", size[1]) : "", size[2] > 1 ? concat("x", size[2]) : "");
}

}  // namespace warpbound

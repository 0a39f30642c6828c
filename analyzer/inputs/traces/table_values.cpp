#include "analyzer/inputs/traces/table_values.hpp"

#include <algorithm>
#include <cmath>

#include "analyzer/inputs/text/unit_scales.hpp"
#include "analyzer/inputs/traces/table_cells.hpp"
#include "analyzer/inputs/traces/trace_builder.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

struct Quantity {
  std::string_view digits;
  std::string unit;  // In lower case.
};

// Splits "512.40us". A bare "512.4" takes its column's unit.
Quantity quantity_in(std::string_view cell, std::string_view column_unit) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  const std::string_view own_unit = trim(cell.substr(end));
  return {cell.substr(0, end), lowercase(own_unit.empty() ? column_unit : own_unit)};
}

Quantity quantity_in(const TableRow& row, Field field) {
  if (row.cell(field).ends_with("\u2026"))
    throw InputError(concat("nsys clipped the number '", row.cell(field), "' to its column: use --format csv"));
  return quantity_in(row.cell(field), row.header.columns[*row.header.places[field]].unit);
}

// Without a unit, nsys means nanoseconds and bytes; nvprof always has one.
double scale_of(const Quantity& quantity, bool from_nvprof, std::optional<double> scale) {
  if (quantity.unit.empty() && from_nvprof)
    throw InputError(concat("'", quantity.digits, "' has no unit: the row of units under the header is missing"));
  if (quantity.unit.empty()) return 1;
  if (!scale) throw InputError(concat("unknown unit '", shortened(quantity.unit, 40), "'"));
  return *scale;
}

// nvprof's kilobyte has 1,024 bytes, and that of nsys 1,000.
double byte_scale(const Quantity& quantity, bool from_nvprof) {
  return scale_of(quantity, from_nvprof,
                  prefix_scale(quantity.unit, quantity.unit.ends_with('b') ? "b" : "bytes", from_nvprof ? 1024 : 1000));
}

double byte_scale(const TableRow& row, Field field) {
  return byte_scale(quantity_in(row, field), row.header.from_nvprof);
}

}  // namespace

void TableValues::learn_from(const TableRow& row) {
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    const Field field = row.header.columns[place].field;
    if (looks_numeric(row.cells[place]) && field != Field::name && field != Field::grid && field != Field::block &&
        !row.cells[place].starts_with("0x"))
      locale_.learn_from(quantity_in(row.cells[place], "").digits);
  }
}

double TableValues::read(std::string_view digits, bool is_scaled) const {
  constexpr double largest = 1e24;
  // Where the file shows no decimal mark, three digits are a group in a count, and a fraction in a larger unit.
  LocaleNumbers locale = locale_;
  if (is_scaled && locale.read("1.000") == locale.read("1,000"))
    locale.learn_from(contains(digits, ".") ? "0.5" : "0,5");
  const auto value = locale.read(digits);
  if (!value || std::abs(*value) > largest) throw InputError(concat("'", shortened(digits, 40), "' is not a number"));
  return *value;
}

std::optional<double> TableValues::number(const TableRow& row, Field field) const {
  if (row.cell(field).empty()) return std::nullopt;
  return read(quantity_in(row, field).digits, field == Field::share);
}

std::optional<double> TableValues::nanoseconds(const TableRow& row, Field field) const {
  if (row.cell(field).empty()) return std::nullopt;
  const Quantity quantity = quantity_in(row, field);
  const bool is_micro_of_windows = quantity.unit == "\xb5s";
  const double scale =
      scale_of(quantity, row.header.from_nvprof, nanoseconds_per(is_micro_of_windows ? "us" : quantity.unit));
  const double value = scale * read(quantity.digits, scale > 1);
  if (std::abs(value) > kLatestNs || (value < 0 && field != Field::start))
    throw InputError(concat("'", row.cell(field), "' is no time that a launch can have"));
  return value;
}

std::optional<double> TableValues::bytes(const TableRow& row, Field field) const {
  if (row.cell(field).empty()) return std::nullopt;
  const double scale = byte_scale(row, field);
  return std::round(scale * read(quantity_in(row, field).digits, scale > 1));
}

bool TableValues::rounds_bytes(const TableRow& row, Field field) {
  constexpr double megabyte = 1e6;
  return !row.cell(field).empty() && byte_scale(row, field) >= megabyte;
}

std::optional<double> TableValues::shared_bytes(const TableRow& row, Field field) const {
  const auto printed = bytes(row, field);
  if (!rounds_bytes(row, field)) return printed;
  const double slack = byte_scale(row, field) / 2000;  // This is half of the third decimal.
  constexpr double kibibyte = 1024;
  for (const double step : {kibibyte, kibibyte / 2}) {
    if (const double size = step * std::round(*printed / step); std::abs(size - *printed) <= slack) return size;
  }
  return printed;
}

std::optional<Dim3> TableValues::size(const TableRow& row, Field whole, Field x, Field y, Field z) const {
  if (row.cell(whole).empty()) return traced_size(number(row, x), number(row, y), number(row, z));
  std::string text(row.cell(whole));
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == '(' || letter == ')' || letter == ','; }, ' ');
  std::vector<std::string_view> sides = split(text, ' ');
  std::erase(sides, "");
  if (sides.size() != 3 || !std::all_of(sides.begin(), sides.end(), plain_number))
    throw InputError(concat("'", shortened(row.cell(whole), 40), "' is not a grid or block"));
  return traced_size(plain_number(sides[0]), plain_number(sides[1]), plain_number(sides[2]));
}

std::optional<double> TableValues::metric(std::string_view cell, std::string_view column_unit) const {
  if (cell.ends_with(')') && contains(cell, "(")) {
    const auto level = plain_number(cell.substr(cell.find('(') + 1, cell.size() - cell.find('(') - 2));
    return level >= 0.0 && level <= 10.0 ? level : std::nullopt;
  }
  if (!looks_numeric(cell) || cell.starts_with('-')) return std::nullopt;
  Quantity quantity = quantity_in(cell, column_unit);
  if (quantity.unit.ends_with("/s")) quantity.unit.resize(quantity.unit.size() - 2);
  const bool is_plain = quantity.unit.empty() || quantity.unit == "%";
  return (is_plain ? 1 : byte_scale(quantity, true)) * read(quantity.digits, !quantity.unit.empty());
}

}  // namespace warpbound

#pragma once

#include <optional>
#include <string_view>

#include "analyzer/inputs/text/locale_numbers.hpp"
#include "analyzer/inputs/traces/table_scanner.hpp"
#include "models/base/arithmetic.hpp"

namespace warpbound {

// Reads cells with their units, in the locale that all the file's rows show together. An empty cell is unset, and any
// other that cannot be read is an InputError.
class TableValues {
 public:
  void learn_from(const TableRow& row);

  [[nodiscard]] std::optional<double> number(const TableRow& row, Field field) const;
  [[nodiscard]] std::optional<double> nanoseconds(const TableRow& row, Field field) const;
  [[nodiscard]] std::optional<double> bytes(const TableRow& row, Field field) const;
  // Returns whole bytes. If the unit rounds them, this is the roundest size that would be printed that way.
  [[nodiscard]] std::optional<double> shared_bytes(const TableRow& row, Field field) const;
  // Reads a grid or block from one column that has all dimensions, or from one column for each.
  [[nodiscard]] std::optional<Dim3> size(const TableRow& row, Field whole, Field x, Field y, Field z) const;
  // Reads one of nvprof's metrics. The result is also unset where nvprof could not collect it.
  [[nodiscard]] std::optional<double> metric(std::string_view cell, std::string_view column_unit) const;

  static bool rounds_bytes(const TableRow& row, Field field);

 private:
  [[nodiscard]] double read(std::string_view digits, bool is_scaled) const;

  LocaleNumbers locale_;
};

}  // namespace warpbound

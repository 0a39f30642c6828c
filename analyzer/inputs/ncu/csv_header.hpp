#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/inputs/ncu/ncu_launch.hpp"

namespace warpbound {

using CsvRecord = std::vector<std::string>;

// The column titles of one of Nsight Compute's tables. Those from its GUI carry units: "Duration [us]".
class NcuHeader {
 public:
  static constexpr std::size_t kAbsent = std::string::npos;

  NcuHeader() = default;
  explicit NcuHeader(const CsvRecord& titles);

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] const std::string& name(std::size_t column) const { return names_[column]; }
  [[nodiscard]] const std::string& unit(std::size_t column) const { return units_[column]; }

  // Names are in lower case.
  [[nodiscard]] std::size_t column(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return column(name) != kAbsent; }
  // Returns "" where the header or the record lacks the field.
  [[nodiscard]] std::string_view field(const CsvRecord& record, std::string_view name) const;

  [[nodiscard]] std::size_t kernel_column() const;
  [[nodiscard]] std::size_t value_column() const;  // This is for tables in which each row is one metric.
  [[nodiscard]] bool has_metric_rows() const { return has("metric name") && value_column() != kAbsent; }
  [[nodiscard]] bool is_of_nsight_compute() const;

  // Takes the units from the raw page's second row. A title between rows also lacks an ID, but its empty cells change
  // nothing.
  void take_units(const CsvRecord& record);

  // Reads everything but the metrics.
  [[nodiscard]] NcuLaunch launch_in(const CsvRecord& record) const;

 private:
  CsvRecord names_;
  CsvRecord units_;
  std::map<std::string, std::size_t, std::less<>> columns_;
};

// Returns the separator, if the line is a table's header.
std::optional<char> separator_of_header(std::string_view line);

// Returns the separator, if the text begins with a table whose titles are in its first column.
std::optional<char> separator_of_transposed(std::string_view text);

}  // namespace warpbound

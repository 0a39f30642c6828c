#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/named_enum.hpp"

// These parse the headers of the tables that `nsys stats` and nvprof print.
namespace warpbound {

// clang-format off
WARPBOUND_NAMED_ENUM(Field,
    other, name, type, share, total, launches, calls, mean, median, shortest, longest,
    start, duration, correlation, grid, grid_x, grid_y, grid_z, block, block_x, block_y, block_z,
    registers, static_shared, dynamic_shared, bytes, managed_bytes, source_kind, target_kind,
    device, context, metric, description, host_subject)
// clang-format on

//   other           a table of the same tools that holds no kernel
//   mixed_summary   totals of kernels and other work, told apart by a column
//   summary         totals by kernel
//   shape_summary   totals by kernel, grid and block
//   launches        a row for each launch, without resources
//   trace           a row for each launch and copy
//   metrics         a row for each kernel and metric
//   launch_metrics  a row for each launch, and a column for each metric
WARPBOUND_NAMED_ENUM(TableKind, other, mixed_summary, summary, shape_summary, launches, trace, metrics, launch_metrics)

struct TableColumn {
  Field field = Field::other;
  std::string title;  // In lower case.
  std::string unit;
};

struct TableHeader {
  TableKind kind = TableKind::other;
  bool from_nvprof = false;
  char separator = ' ';
  std::vector<TableColumn> columns;
  EnumMap<Field, std::optional<std::size_t>> places;

  [[nodiscard]] bool has(Field field) const { return places[field].has_value(); }
  [[nodiscard]] bool is_summary() const { return has(Field::launches) != has(Field::calls) && !has(Field::metric); }
  // Returns the column that must hold a number for a line to be a row.
  [[nodiscard]] Field key() const;
};

// The result is unset if the line is not a header.
std::optional<TableHeader> read_table_header(std::string_view line);

// Splits a line at its separators. If the separator is a space, it takes two or more to end a cell.
std::vector<std::string> cells_between(std::string_view line, char separator);

// Says whether the field's cells hold numbers.
bool is_numeric(Field field);

}  // namespace warpbound

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/inputs/traces/table_header.hpp"

// Finds the tables of `nsys stats` and nvprof amid whatever else was printed or pasted.
namespace warpbound {

// A row, with what the lines above it say of it.
struct TableRow {
  TableHeader header;
  int table = 0;  // Tables are numbered through the file.
  std::optional<int> process;
  std::string device;  // This comes from a title above the table.
  std::string kernel;  // So does this.
  std::string type;    // In lower case. nvprof prints it only in the first row of each type.
  std::vector<std::string> cells;

  // Returns "" where the table has no such column, or the cell is only a dash.
  [[nodiscard]] std::string_view cell(Field field) const;
};

// "==4100== Profiling result:" gives 4100.
std::optional<int> nvprof_process(std::string_view line);

// Says whether nsys or nvprof printed some of the text.
bool has_profiler_output(std::string_view text);

// Visits the rows of tables that can hold kernels, and returns what the text shows to be missing from them. Errors,
// the visitor's too, name the line.
std::vector<std::string> visit_table_rows(std::string_view text, const std::function<void(const TableRow&)>& visit);

}  // namespace warpbound

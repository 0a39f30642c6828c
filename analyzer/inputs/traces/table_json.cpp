#include "analyzer/inputs/traces/table_json.hpp"

#include <nlohmann/json.hpp>

#include "models/base/strings.hpp"
#include "support/json_text.hpp"

namespace warpbound {
namespace {

// Skips the lines in which nsys says what it is processing.
std::string_view from_first_row(std::string_view text) {
  constexpr std::size_t longest_preamble = 1 << 12;
  const std::size_t row = text.substr(0, longest_preamble).find('{');
  const std::string_view before = trim(text.substr(0, row == std::string_view::npos ? 0 : row));
  return before.ends_with('[') ? text.substr(text.rfind('[', row)) : "";
}

std::string csv_field_of(const std::string& text) { return concat("\"", replace_all(text, "\"", "\"\""), "\","); }

}  // namespace

bool is_json_table(std::string_view text) {
  const std::string_view start = from_first_row(text).substr(0, 1 << 10);
  return contains(start, "\"Total Time (") || contains(start, "\"Start (") || contains(start, "\"Kernel Start (");
}

std::string json_table_as_csv(std::string_view text) {
  const Json rows = parse_json(std::string(from_first_row(text)));
  std::string csv;
  for (const auto& [title, value] : rows.front().items()) csv += csv_field_of(title);
  for (const Json& row : rows) {
    if (!row.is_object() || row.size() != rows.front().size()) throw InputError("its rows differ in their keys");
    csv += '\n';
    for (const auto& [title, first] : rows.front().items()) {
      const auto value = row.find(title);
      csv += csv_field_of(value != row.end() && (value->is_string() || value->is_number()) ? scalar_text(*value) : "");
    }
  }
  return csv + '\n';
}

}  // namespace warpbound

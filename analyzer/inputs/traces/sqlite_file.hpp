#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace warpbound {

bool is_sqlite_file(std::string_view bytes);

// A column that the table lacks reads like a null, so that one reader serves the schemas of all years.
class SqliteRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement);

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view column) const;
  [[nodiscard]] std::optional<double> number(std::string_view column) const;
  // The text is valid until the next row. A number gives no text.
  [[nodiscard]] std::optional<std::string_view> text(std::string_view column) const;

 private:
  [[nodiscard]] std::optional<int> numeric_place(std::string_view column) const;

  sqlite3_stmt* statement_;
  std::map<std::string, int, std::less<>> places_;
};

// Reads a database that is not trusted: only its stored tables, each from front to back, and none of its views.
class SqliteFile {
 public:
  // The bytes must outlive it.
  explicit SqliteFile(std::string_view bytes);

  [[nodiscard]] bool has(std::string_view table) const { return tables_.contains(table); }

  // Does nothing where there is no such table.
  void scan(std::string_view table, const std::function<void(const SqliteRow&)>& visit) const;

 private:
  void run(const std::string& query, const std::function<void(const SqliteRow&)>& visit) const;

  std::string copy_;
  std::size_t size_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::map<std::string, std::string, std::less<>> tables_;  // Each table's stored columns, as a SELECT lists them.
};

}  // namespace warpbound

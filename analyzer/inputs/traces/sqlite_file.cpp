#include "analyzer/inputs/traces/sqlite_file.hpp"

#include <sqlite3.h>

#include <cerrno>
#include <new>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/shared_library.hpp"

#define SQLITE(function) WARPBOUND_LOADED(sqlite_library(), function)

namespace warpbound {
namespace {

// SQLite is loaded on demand, so that the program still starts where there is only glibc.
const SharedLibrary& sqlite_library() {
  static const SharedLibrary library({"libsqlite3.so.0"}, SharedLibrary::Search::loader,
                                     "install SQLite 3.36 or later (libsqlite3-0 or sqlite-libs)");
  return library;
}

[[noreturn]] void refuse_database(std::string_view cause) {
  throw InputError(concat("the database is cut short or damaged: ", cause));
}

std::string as_identifier(std::string_view name) {
  return concat("\"", replace_all(std::string(name), "\"", "\"\""), "\"");
}

}  // namespace

bool is_sqlite_file(std::string_view bytes) { return bytes.starts_with(std::string_view("SQLite format 3\0", 16)); }

SqliteRow::SqliteRow(sqlite3_stmt* statement) : statement_(statement) {
  for (int place = 0; place < SQLITE(sqlite3_column_count)(statement); ++place)
    places_.emplace(SQLITE(sqlite3_column_name)(statement, place), place);
}

std::optional<int> SqliteRow::numeric_place(std::string_view column) const {
  const auto place = places_.find(column);
  if (place == places_.end()) return std::nullopt;
  const int type = SQLITE(sqlite3_column_type)(statement_, place->second);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? std::optional(place->second) : std::nullopt;
}

std::optional<std::int64_t> SqliteRow::integer(std::string_view column) const {
  const auto place = numeric_place(column);
  return place ? std::optional<std::int64_t>(SQLITE(sqlite3_column_int64)(statement_, *place)) : std::nullopt;
}

std::optional<double> SqliteRow::number(std::string_view column) const {
  const auto whole = integer(column);
  return whole ? std::optional(static_cast<double>(*whole)) : std::nullopt;
}

std::optional<std::string_view> SqliteRow::text(std::string_view column) const {
  const auto place = places_.find(column);
  if (place == places_.end() || SQLITE(sqlite3_column_type)(statement_, place->second) != SQLITE_TEXT)
    return std::nullopt;
  const unsigned char* letters = SQLITE(sqlite3_column_text)(statement_, place->second);
  if (letters == nullptr) throw std::bad_alloc();
  return reinterpret_cast<const char*>(letters);
}

SqliteFile::SqliteFile(std::string_view bytes) : size_(bytes.size()), database_(nullptr, SQLITE(sqlite3_close)) {
  // A database in memory cannot be in WAL mode, which these two bytes turn on and off.
  constexpr std::size_t versions_at = 18;
  if (bytes.size() > versions_at + 1 && bytes[versions_at] == 2)
    bytes = copy_.assign(bytes).replace(versions_at, 2, 2, 1);
  sqlite3* opened = nullptr;
  const int status = SQLITE(sqlite3_open_v2)(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  if (status != SQLITE_OK) throw std::bad_alloc();
  SQLITE(sqlite3_db_config)(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  SQLITE(sqlite3_db_config)(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  auto* start = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  if (SQLITE(sqlite3_deserialize)(opened, "main", start, std::ssize(bytes), std::ssize(bytes),
                                  SQLITE_DESERIALIZE_READONLY) != SQLITE_OK)
    refuse_database(SQLITE(sqlite3_errmsg)(opened));
  // This pragma leaves out computed columns, whose expressions could take any time.
  run("SELECT t.name AS tab, c.name AS col FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
      "WHERE t.type = 'table' AND t.rootpage > 0",
      [&](const SqliteRow& row) {
        std::string& columns = tables_[std::string(row.text("tab").value_or(""))];
        columns += concat(columns.empty() ? "" : ", ", as_identifier(row.text("col").value_or("")));
      });
}

void SqliteFile::run(const std::string& query, const std::function<void(const SqliteRow&)>& visit) const {
  errno = 0;
  sqlite3_stmt* prepared = nullptr;
  int status = SQLITE(sqlite3_prepare_v2)(database_.get(), query.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, SQLITE(sqlite3_finalize));
  if (status == SQLITE_OK) {
    const SqliteRow row(prepared);
    for (std::size_t rows = 0; (status = SQLITE(sqlite3_step)(prepared)) == SQLITE_ROW; ++rows) {
      if (rows > size_) refuse_database("a table has more rows than the file has bytes");
      visit(row);
    }
  }
  // SQLite gives this status for some damaged records too, where no allocation has failed.
  if (status == SQLITE_NOMEM && errno != ENOMEM) refuse_database("a record has an impossible size");
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status != SQLITE_DONE) refuse_database(SQLITE(sqlite3_errmsg)(database_.get()));
}

void SqliteFile::scan(std::string_view table, const std::function<void(const SqliteRow&)>& visit) const {
  const auto found = tables_.find(table);
  if (found == tables_.end()) return;
  with_context(found->first, [&] { run(concat("SELECT ", found->second, " FROM ", as_identifier(table)), visit); });
}

}  // namespace warpbound

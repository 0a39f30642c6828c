#include "analyzer/inputs/ncu/ncu_csv.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include "analyzer/inputs/ncu/csv_header.hpp"
#include "analyzer/inputs/ncu/launch_collector.hpp"
#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kAbsent = NcuHeader::kAbsent;
// It appears within a file that was made by joining exports.
constexpr std::string_view kJoinedByteOrderMark = "\xEF\xBB\xBF";

std::string_view first_line(std::string_view text) { return take_text_line(text); }
bool is_filled(const std::string& cell) { return !cell.empty(); }
bool is_digits(std::string_view cell) { return cell.find_first_not_of("\"0123456789.,' ") == kAbsent; }

class CsvReader {
 public:
  explicit CsvReader(std::string_view text) : text_(text) {}

  std::vector<NcuLaunch> read() {
    try {
      while (!text_.empty()) read_line();
    } catch (Error& error) {
      error.add_context(concat("line ", line_));
      throw;
    }
    return collector_.finish();
  }

 private:
  CsvRecord take_record() {
    const char* const start = text_.data();
    line_ = next_line_;
    CsvRecord record = take_csv_record(text_, separator_);
    next_line_ += std::max<std::ptrdiff_t>(1, std::count(start, text_.data(), '\n'));
    return record;
  }

  void skip_line() {
    take_text_line(text_);
    ++next_line_;
  }

  void read_line() {
    if (text_.starts_with(kJoinedByteOrderMark)) text_.remove_prefix(kJoinedByteOrderMark.size());
    const std::string_view line = first_line(text_);
    if (const auto separator = separator_of_header(line)) {
      separator_ = *separator;
      begin_table(take_record());
    } else if (const auto transposed = separator_of_transposed(text_)) {
      separator_ = *transposed;
      read_transposed();
    } else if (starts_like_row(line)) {
      read_row(take_record());
    } else {
      collector_.note_warning(line);
      skip_line();
    }
  }

  void begin_table(const CsvRecord& titles) {
    header_ = NcuHeader(titles);
    quantities_.clear();
    launch_of_key_.clear();
  }

  // The program's own output lies around the table, so a line is parsed only if it starts as a row does.
  [[nodiscard]] bool starts_like_row(std::string_view line) const {
    if (header_.size() == 0) return false;
    const auto separators = static_cast<std::size_t>(std::count(line.begin(), line.end(), separator_));
    const std::string_view first = trim(line.substr(0, line.find(separator_)));
    const bool is_numbered = header_.column("id") == 0 || header_.column("process id") == 0;
    if (!is_numbered) return separators >= (header_.has_metric_rows() ? header_.value_column() : header_.size() - 1);
    const bool is_quoted = first.size() > 2 && first.starts_with('"');
    const std::size_t named = std::min(header_.kernel_column(), header_.column("metric name"));
    return is_digits(first) && (is_quoted || separators > named);
  }

  void read_row(const CsvRecord& record) {
    if (std::ranges::none_of(record, is_filled)) return;
    if (header_.has_metric_rows()) {
      read_metric_row(record);
    } else {
      read_launch_row(record);
    }
  }

  static void refuse_short(const CsvRecord& record, std::size_t needed) {
    if (record.size() < needed)
      throw InputError(concat("the row has ", record.size(), " of ", needed, " fields: the file is cut short"));
  }

  // An unquoted 355,81 spills into the next column, or past the last.
  static void refuse_split_numbers(const CsvRecord& record, std::size_t columns, std::size_t value = kAbsent) {
    const bool spills = value != kAbsent && value + 1 < record.size() && plain_number(record[value + 1]);
    const auto known = static_cast<std::ptrdiff_t>(std::min(record.size(), columns));
    if (spills || std::any_of(record.begin() + known, record.end(), is_filled))
      throw InputError("the row has more fields than it should: numbers and names with commas need quotes");
  }

  [[nodiscard]] bool is_quoted_output(const CsvRecord& record) const {
    return record.size() < 3 && header_.kernel_column() >= record.size() && header_.size() >= 3;
  }

  const LaunchCollector::Quantity* quantity_under(const NcuHeader& header, std::size_t column) {
    const std::string& name = header.name(column);
    return name == "grid size" || name == "block size" ? nullptr : collector_.quantity(name, header.unit(column));
  }

  void read_launch_row(const CsvRecord& record) {
    if (is_quoted_output(record)) return;
    const std::size_t key = header_.has("id") ? header_.column("id") : header_.kernel_column();
    if (key >= record.size() || record[key].empty()) {
      if (quantities_.empty()) header_.take_units(record);
      return;
    }
    refuse_short(record, header_.size());
    refuse_split_numbers(record, header_.size());
    for (std::size_t index = quantities_.size(); index < header_.size(); ++index) {
      quantities_.push_back(quantity_under(header_, index));
    }
    const std::size_t launch = collector_.add(header_.launch_in(record));
    for (std::size_t index = 0; index < header_.size(); ++index) {
      if (quantities_[index] != nullptr) collector_.note(launch, *quantities_[index], record[index], line_);
    }
  }

  // With --print-details, sections put tables of their own between the rows, such as one of the NUMA nodes.
  [[nodiscard]] bool is_of_another_table(const CsvRecord& record) const {
    const std::string_view process = header_.field(record, "process id");
    const bool is_short = record.size() <= header_.column("metric name");
    return !is_digits(process) || (is_short && process != process_ && !process_.empty() && !text_.empty());
  }

  void read_metric_row(const CsvRecord& record) {
    if (is_quoted_output(record) || is_of_another_table(record)) return;
    if (header_.has("id") && header_.field(record, "id").empty()) return;
    // These rows are shorter than their header, and a spreadsheet may drop empty cells at the end.
    refuse_short(record, header_.column("metric name") + 1);
    const std::size_t value = header_.value_column();
    const bool may_precede_number =
        value + 1 < header_.size() && !contains(header_.name(value + 1), "rule") && !header_.name(value + 1).empty();
    refuse_split_numbers(record, header_.size(), may_precede_number ? kAbsent : value);
    process_ = header_.field(record, "process id");
    const std::string_view label = header_.field(record, "metric name");
    if (label.empty()) return read_advice(record);

    const std::string_view section = header_.field(record, "section name");
    const std::size_t launch = launch_of(record, concat(section, "\n", label));
    const auto* quantity = collector_.quantity(label, header_.field(record, "metric unit"));
    if (quantity == nullptr || header_.value_column() >= record.size()) return;
    const std::string place = concat(section, "\n", header_.field(record, "body item label"));
    if (quantity->metric == kDurationMetric && !timed_.emplace(launch, place).second) {
      throw InputError(concat("launch ", header_.field(record, "id"),
                              " stands twice; where exports are joined, each needs its header"));
    }
    collector_.note(launch, *quantity, record[header_.value_column()], line_);
  }

  void read_advice(const CsvRecord& record) {
    const auto launch = launch_of_key_.find(std::string(header_.field(record, "id")));
    if (launch != launch_of_key_.end())
      collector_.note_advice(launch->second, header_.field(record, "rule description"));
  }

  // Without IDs, as in a summary, a launch ends where the kernel changes or its first row comes again.
  std::size_t launch_of(const CsvRecord& record, const std::string& row_name) {
    std::string key(header_.field(record, "id"));
    if (key.empty()) {
      const NcuLaunch launch = header_.launch_in(record);
      key = join({launch.kernel, launch.grid, launch.block, launch.device, process_}, "\n");
      if (row_name == first_row_name_ || !launch_of_key_.contains(key)) launch_of_key_.clear();
    }
    const auto [entry, is_new] = launch_of_key_.try_emplace(key);
    if (is_new) {
      entry->second = collector_.add(header_.launch_in(record));
      first_row_name_ = row_name;
    }
    return entry->second;
  }

  void read_transposed() {
    std::vector<CsvRecord> rows{take_record()};
    std::vector<std::int64_t> lines{line_};
    const auto begins_again = [&](std::string_view line) {
      line = line.substr(0, line.find(separator_));
      return line.starts_with(kJoinedByteOrderMark) || trim(replace_all(std::string(line), "\"", "")) == rows[0][0];
    };
    while (!text_.empty() && !begins_again(first_line(text_))) {
      rows.push_back(take_record());
      lines.push_back(line_);
    }
    CsvRecord titles;
    for (const CsvRecord& row : rows) titles.push_back(row.front());
    const NcuHeader header(titles);
    const std::size_t launches =
        rows.front().rend() - std::find_if(rows.front().rbegin(), rows.front().rend(), is_filled) - 1;
    const std::size_t first = add_columns(header, rows, launches);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const auto* quantity = quantity_under(header, index);
      if (quantity == nullptr) continue;
      line_ = lines[index];
      const CsvRecord& row = rows[index];
      refuse_short(row, launches + 1);
      refuse_split_numbers(row, launches + 1);
      for (std::size_t launch = 0; launch < launches; ++launch)
        collector_.note(first + launch, *quantity, row[launch + 1], line_);
    }
    header_ = {};
  }

  // Adds a launch for each column, and returns the index of the first.
  std::size_t add_columns(const NcuHeader& header, const std::vector<CsvRecord>& rows, std::size_t launches) {
    constexpr std::size_t describing_rows = 32;
    std::size_t next = 0;
    for (std::size_t column = 1; column <= launches; ++column) {
      CsvRecord record;
      for (std::size_t index = 0; index < std::min(rows.size(), describing_rows); ++index)
        record.push_back(column < rows[index].size() ? rows[index][column] : "");
      next = collector_.add(header.launch_in(record)) + 1;
    }
    return next - launches;
  }

  std::string_view text_;
  std::int64_t line_ = 1;  // The line of the last record.
  std::int64_t next_line_ = 1;
  char separator_ = ',';
  NcuHeader header_;
  std::vector<const LaunchCollector::Quantity*> quantities_;  // There is one for each column, once the units are known.
  std::set<std::pair<std::size_t, std::string>> timed_;       // Each launch, with the table that gave its duration.
  std::map<std::string, std::size_t> launch_of_key_;
  std::string process_;
  std::string first_row_name_;
  LaunchCollector collector_;
};

}  // namespace

bool has_ncu_csv(std::string_view text) {
  for (; !text.empty(); take_text_line(text)) {
    if (separator_of_header(first_line(text)) || separator_of_transposed(text)) return true;
  }
  return false;
}

std::vector<NcuLaunch> read_ncu_csv(std::string_view text) { return CsvReader(text).read(); }

}  // namespace warpbound

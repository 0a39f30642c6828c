#include "analyzer/inputs/ncu/csv_header.hpp"

#include <algorithm>
#include <array>

#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
// The title with the most informative names comes first.
constexpr std::array<std::string_view, 4> kKernelTitles{"kernel name", "demangled name", "mangled name",
                                                        "function name"};

// Returns the first field in lower case, and the separator after it.
std::pair<std::string, char> first_title(std::string_view line) {
  const RegexMatch field = regex_search<R"(^([^,;\t|]{0,199}+)([,;\t|]))">(line);
  if (!field) return {};
  return {lowercase(trim(replace_all(std::string(field[1]), "\"", ""))), field[2].front()};
}

}  // namespace

NcuHeader::NcuHeader(const CsvRecord& titles) {
  for (const std::string_view title : titles) {
    const std::size_t open = title.find(" [");
    const std::string_view unit = open == kAbsent ? "" : title.substr(open + 2);
    names_.push_back(lowercase(trim(title.substr(0, open))));
    units_.emplace_back(unit.substr(0, unit.find(']')));
    columns_.emplace(replace_all(names_.back(), "_", " "), names_.size() - 1);
  }
}

std::size_t NcuHeader::column(std::string_view name) const {
  const auto found = columns_.find(name);
  return found == columns_.end() ? kAbsent : found->second;
}

std::string_view NcuHeader::field(const CsvRecord& record, std::string_view name) const {
  const std::size_t index = column(name);
  return index < record.size() ? std::string_view(record[index]) : "";
}

std::size_t NcuHeader::kernel_column() const {
  for (const std::string_view name : kKernelTitles) {
    if (has(name)) return column(name);
  }
  return kAbsent;
}

std::size_t NcuHeader::value_column() const { return has("metric value") ? column("metric value") : column("average"); }

bool NcuHeader::is_of_nsight_compute() const {
  if (has_metric_rows()) return has("metric unit") || kernel_column() != kAbsent;
  if (kernel_column() == kAbsent) return false;
  const bool is_gui_summary = has("id") && has("duration") && (has("function name") || has("demangled name"));
  return (has("id") && has("kernel name")) || is_gui_summary || std::ranges::any_of(names_, is_metric_name);
}

void NcuHeader::take_units(const CsvRecord& record) {
  for (std::size_t index = 0; index < std::min(record.size(), size()); ++index) {
    if (!record[index].empty()) units_[index] = record[index];
  }
}

NcuLaunch NcuHeader::launch_in(const CsvRecord& record) const {
  const auto text = [&](std::string_view name) { return std::string(field(record, name)); };
  const std::string_view process = field(record, "process");  // For example, "[4100] python".
  const auto title = std::ranges::find_if(kKernelTitles, [&](auto name) { return !field(record, name).empty(); });
  return {.kernel = title == kKernelTitles.end() ? "" : text(*title),
          .device = text("device"),
          .process = process.empty() ? text("process name") : std::string(trim(process.substr(process.find(']') + 1))),
          .capability = text("cc"),
          .block = text("block size"),
          .grid = text("grid size"),
          .device_name = text("device name"),
          .invocations = text("invocations")};
}

std::optional<char> separator_of_header(std::string_view line) {
  constexpr std::size_t searched = 1024;
  const std::string start =
      concat(line.substr(0, searched), line.substr(line.size() - std::min(line.size(), searched)));
  // This runs on every row of an export, so rows that cannot be a header are rejected before parsing.
  const auto is_in_start = [&](std::string_view word) { return contains(start, word); };
  if (!is_in_start("ame") && !is_in_start("AME")) return std::nullopt;
  const std::string lower = replace_all(lowercase(start), "_", " ");
  const auto is_title = [&](std::string_view title) { return contains(lower, title); };
  if (!is_title("metric name") && std::ranges::none_of(kKernelTitles, is_title)) return std::nullopt;
  for (const char separator : kSeparators) {
    std::string_view rest = line;
    try {
      if (NcuHeader(take_csv_record(rest, separator)).is_of_nsight_compute()) return separator;
    } catch (const InputError&) {
      continue;  // With this separator, the line seems to have a stray quote.
    }
  }
  return std::nullopt;
}

std::optional<char> separator_of_transposed(std::string_view text) {
  const auto [title, separator] = first_title(take_text_line(text));
  if (title != "id" && title != "function name") return std::nullopt;
  constexpr int rows_before_metrics = 24;
  bool names_kernel = title != "id";
  for (int row = 0; row < rows_before_metrics; ++row) {
    const std::string next = first_title(take_text_line(text)).first;
    names_kernel = names_kernel || next == "function name" || next == "demangled name" || next == "kernel name";
    const std::string_view name = trim(std::string_view(next).substr(0, next.find('[')));
    if (names_kernel && (is_metric_name(name) || name == "duration")) return separator;
  }
  return std::nullopt;
}

}  // namespace warpbound

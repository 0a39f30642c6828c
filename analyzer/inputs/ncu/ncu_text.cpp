#include "analyzer/inputs/ncu/ncu_text.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "analyzer/inputs/ncu/launch_collector.hpp"
#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/ncu/text_lines.hpp"
#include "analyzer/inputs/ncu/wrapped_headings.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kSectionMark = "Section: ";
constexpr std::size_t kLeastColumns = 3;

bool is_table_title(std::string_view line) { return line.starts_with("Metric Name") && contains(line, "Metric Unit"); }

bool is_advice(std::string_view line) {
  const std::string_view tag = line.substr(0, line.find(' '));
  return tag == "OPT" || tag == "INF" || tag == "WRN" || tag == "ERR" || tag == "OK" || tag == "Note:";
}

bool marks_its_tables(std::string_view text) {
  while (!text.empty()) {
    const std::string line = unadorned_line(take_text_line(text));
    if (line.starts_with(kSectionMark) || is_table_title(line) || launch_heading(line)) return true;
  }
  return false;
}

class TextReader {
 public:
  explicit TextReader(std::string_view text) : text_(text), is_unmarked_(!marks_its_tables(text)) {}

  std::vector<NcuLaunch> read() {
    const bool ends_within_line = !text_.ends_with('\n') && !text_.ends_with('\r');
    for (; !text_.empty(); ++line_) {
      const std::string line = unadorned_line(take_text_line(text_));
      // Rows are as wide as their table, unless pasting has closed them up.
      if (text_.empty() && ends_within_line && is_open_ && is_aligned_ && line.size() < table_width_ &&
          !line.starts_with('-')) {
        collector_.launch(*launch_).is_cut_short = true;
      } else if (!line.empty()) {
        read_line(line);
      }
    }
    return collector_.finish();
  }

 private:
  void read_line(std::string_view line) {
    if (!(launch_ && is_advice(line)) && collector_.note_warning(line)) return;
    if (launch_ && (!is_open_ || is_advice(line))) collector_.note_advice(*launch_, line);
    if (line.starts_with(kSectionMark)) {
      begin_section(line);
    } else if (is_table_title(line)) {
      is_summary_ = contains(line, "Average");
      open_table();
    } else if (const std::size_t columns = ruled_columns(line)) {
      read_rule(line, columns);
    } else if (is_advice(line) || line.starts_with("Metric Name")) {
      is_open_ = false;
      is_in_advice_ = contains(line, "Guidance");
    } else if (line.starts_with("==")) {
      is_open_ = false;
      // As in "[4100] python3@127.0.0.1".
    } else if (const RegexMatch process = regex_search<R"(^\[\d*+\](.*)@)">(line)) {
      defaults_ = {.process = std::string(trim(process[1]))};
      begin_launch(defaults_);
      is_open_ = false;
    } else if (auto heading = launch_heading(line)) {
      read_heading(std::move(*heading));
    } else if (is_open_ || is_unmarked_) {
      read_rows(line);
    }
  }

  void read_heading(NcuLaunch heading) {
    if (heading.kernel.empty() && heading.grid.empty()) {
      defaults_.device = heading.device;
      defaults_.capability = heading.capability;
      return;
    }
    heading.process = defaults_.process;
    if (heading.device.empty()) heading.device = defaults_.device;
    if (heading.capability.empty()) heading.capability = defaults_.capability;
    is_summary_ = !heading.invocations.empty();
    begin_launch(std::move(heading));
    open_table();
  }

  void begin_launch(NcuLaunch heading) {
    heading_ = std::move(heading);
    launch_.reset();
    sections_.clear();
    is_timed_ = false;
    is_aligned_ = false;
  }

  // An excerpt may leave the headings out. A section that comes again is then another launch's.
  void begin_section(std::string_view title) {
    if (sections_.contains(title)) begin_launch(defaults_);
    sections_.emplace(title);
    is_timed_ = false;
    open_table();
  }

  void open_table() {
    is_open_ = true;
    has_rows_ = false;
    is_in_advice_ = false;
  }

  // Lines of dashes stand above and below a table's rows. In earlier releases nothing else marked a table.
  void read_rule(std::string_view line, std::size_t columns) {
    if (is_open_ && has_rows_) {
      is_open_ = false;
    } else if (columns >= kLeastColumns && !is_in_advice_) {
      open_table();
      table_width_ = line.size();
      name_width_ = line.find(' ');
    }
  }

  void read_rows(std::string_view line) {
    const std::size_t width = line.size();
    constexpr int side_by_side = 2;
    for (int column = 0; column < side_by_side; ++column) {
      auto row = metric_row(line, is_summary_);
      if (!row) return;
      has_rows_ = true;
      if (row->label.size() == name_width_) row->label += wrapped_rest();
      read_row(*row);
      is_aligned_ = launch_ && width == table_width_;
      line = row->rest;
    }
  }

  void read_row(const MetricRow& row) {
    const auto* quantity = collector_.quantity(row.label, row.unit);
    const bool is_bare = heading_.kernel.empty() && sections_.empty();
    if (is_bare && quantity == nullptr) return;
    if (is_bare && launch_ && row.label == first_label_) begin_launch(defaults_);
    if (!launch_) {
      launch_ = collector_.add(heading_);
      first_label_ = row.label;
    }
    if (quantity == nullptr) return;
    if (quantity->metric == kDurationMetric && std::exchange(is_timed_, true) && heading_.kernel.empty()) {
      throw InputError(concat("line ", line_, ": a second duration, and no line says where its launch begins; ",
                              "keep the kernels' headings or the lines that begin with Section:"));
    }
    collector_.note(*launch_, *quantity, row.value, line_);
  }

  // A name that is too long for its column goes on in the next line.
  [[nodiscard]] std::string wrapped_rest() const {
    std::string_view ahead = text_;
    const std::string rest = unadorned_line(take_text_line(ahead));
    return contains(rest, " ") ? "" : rest;
  }

  std::string_view text_;
  bool is_unmarked_;  // The text has no headings or titles, as when grep picked out its rows.
  std::int64_t line_ = 1;
  std::string first_label_;  // The label of the launch's first row.
  LaunchCollector collector_;
  NcuLaunch defaults_;                 // The process and the GPU, where they have lines of their own.
  NcuLaunch heading_;                  // This becomes a launch when its first row comes.
  std::optional<std::size_t> launch_;  // The present launch's index in the collector.
  std::set<std::string, std::less<>> sections_;
  std::size_t table_width_ = 0;
  std::size_t name_width_ = 0;
  bool is_open_ = false;  // True where a line may be a row, and not advice or the program's output.
  bool has_rows_ = false;
  bool is_aligned_ = false;
  bool is_in_advice_ = false;  // Tables within advice name metrics too, and must be skipped.
  bool is_summary_ = false;
  bool is_timed_ = false;
};

}  // namespace

bool has_ncu_text(std::string_view text) {
  const auto has = [&](std::string_view sign) { return contains(text, sign); };
  if (std::ranges::none_of(split("Section:,Metric,Context,Throughput,Occupancy,SOL,.sum,.avg", ','), has)) return false;
  // A program may print "Duration ms 3" itself, so a label alone is not enough.
  int signs = 0;
  bool is_headed = false;
  while (!text.empty()) {
    const std::string line = unadorned_line(take_text_line(text));
    if (is_table_title(line)) return true;
    is_headed = is_headed || line.starts_with(kSectionMark) || launch_heading(line);
    const auto row = metric_row(line, false);
    if (!row || row->unit.empty() || !is_metric_name(metric_of_label(row->label, row->unit))) continue;
    if (is_headed || ++signs > 1) return true;
  }
  return false;
}

std::vector<NcuLaunch> read_ncu_text(std::string_view text) { return TextReader(with_whole_headings(text)).read(); }

bool has_ncu_messages(std::string_view text) {
  return contains(text, "==PROF== ") || contains(text, "==WARNING== No kernels") || contains(text, "==ERROR== ERR_NV");
}

std::string ncu_complaint(std::string_view text) {
  constexpr std::size_t longest = 300;
  for (const std::string_view mark : {"==ERROR== ", "==WARNING== No kernels"}) {
    const std::size_t at = text.find(mark);
    std::string_view rest = at == std::string_view::npos ? "" : text.substr(text.find(' ', at), longest);
    if (!rest.empty()) return std::string(trim(take_text_line(rest)));
  }
  return "";
}

}  // namespace warpbound

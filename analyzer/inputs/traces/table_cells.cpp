#include "analyzer/inputs/traces/table_cells.hpp"

#include <algorithm>

#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// Takes a row of text apart by what each column can hold, since pasting seldom keeps its alignment.
class WordCutter {
 public:
  explicit WordCutter(std::string_view line) : rest_(trim(line)), is_aligned_(contains(rest_, "  ")) {}

  std::vector<std::string> cut(const TableHeader& header) {
    std::vector<std::string> cells;
    for (std::size_t place = 0; place < header.columns.size() && !rest_.empty(); ++place) {
      const Field field = header.columns[place].field;
      const bool ends_row = place + 1 == header.columns.size() && !is_numeric(field);
      cells.emplace_back(take(ends_row ? kNowhere : length_of(field)));
    }
    return cells;
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view cell = rest_.substr(0, length);
    rest_ = trim(rest_.substr(cell.size()));
    return trim(cell);
  }

  [[nodiscard]] std::size_t end_of_words(int count) const {
    std::size_t end = 0;
    for (int word = 0; word < count; ++word) end = rest_.find(' ', rest_.find_first_not_of(' ', end));
    return end;
  }

  // A value is a number, with its unit or a level's figure if a space sets those apart: "12.5 us", "High (8)".
  [[nodiscard]] std::size_t length_of_value() const {
    const RegexMatch value = regex_search<R"(^([^ ]*+)(?: (?:[num]?s|%|(\([^ ]*\)))(?![^ ]))?)">(rest_);
    return value.stop(!value[2].empty() && looks_numeric(rest_) ? 1 : 0);
  }

  // A description runs up to the three values that end a row of metrics.
  [[nodiscard]] std::size_t length_of_description() const {
    std::string_view text = rest_;
    for (int words = rest_.ends_with(')') ? 6 : 3; words > 0 && !text.empty(); --words)
      text = trim(text.substr(0, text.rfind(' ') + 1));
    return text.size();
  }

  // A device runs up to the ids of the context and the stream, as in "GeForce GTX 980 1 7".
  [[nodiscard]] std::size_t length_of_device() const {
    const RegexMatch ids = regex_search<R"((?<![^ ])(?:\d++ )?(\d++ \d++)(?![^ ]))">(rest_);
    return ids ? ids.start(1) : end_of_words(1);
  }

  [[nodiscard]] std::size_t length_of(Field field) const {
    if (field == Field::type) {
      if (looks_numeric(rest_)) return 0;
      return rest_.starts_with("GPU activities") || rest_.starts_with("API calls") ? end_of_words(2) : end_of_words(1);
    }
    if (field == Field::grid || field == Field::block) return end_of_words(looks_numeric(rest_) ? 3 : 1);
    if (field == Field::description) return length_of_description();
    if (field == Field::managed_bytes) return end_of_words(rest_.starts_with("PC ") ? 2 : 1);
    if (is_numeric(field) || field == Field::metric || (field == Field::other && looks_numeric(rest_)))
      return length_of_value();
    if (is_aligned_) return rest_.find("  ");
    return field == Field::device ? length_of_device() : end_of_words(1);
  }

  std::string_view rest_;
  bool is_aligned_;
};

}  // namespace

bool looks_numeric(std::string_view cell) {
  const std::size_t digit = cell.find_first_not_of("(.+-");
  return digit < 2 && digit < cell.size() && cell[digit] >= '0' && cell[digit] <= '9';
}

std::vector<std::size_t> ruler_starts(std::string_view line) {
  std::vector<std::size_t> starts;
  if (line.find_first_not_of("- ") != kNowhere) return starts;
  for (std::size_t at = line.find('-'); at != kNowhere; at = line.find('-', line.find(' ', at))) starts.push_back(at);
  return starts;
}

std::vector<std::string> row_cells(std::string_view line, const TableHeader& header,
                                   const std::vector<std::size_t>& ruler) {
  if (header.separator != ' ') return cells_between(line, header.separator);
  const auto follows_gap = [&](std::size_t start) {
    return start < 2 || start > line.size() || line.substr(start - 2, 2) == "  ";
  };
  if (header.is_summary() || ruler.size() != header.columns.size() ||
      !std::all_of(ruler.begin(), ruler.end(), follows_gap))
    return WordCutter(line).cut(header);
  std::vector<std::string> cells;
  for (std::size_t place = 0; place < ruler.size() && ruler[place] < line.size(); ++place) {
    const std::size_t end = place + 1 < ruler.size() ? ruler[place + 1] : line.size();
    cells.emplace_back(trim(line.substr(ruler[place], end - ruler[place])));
  }
  return cells;
}

}  // namespace warpbound

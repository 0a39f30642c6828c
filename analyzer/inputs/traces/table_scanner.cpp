#include "analyzer/inputs/traces/table_scanner.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "analyzer/inputs/text/plain_line.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "analyzer/inputs/traces/table_cells.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

// nvprof's summary is often pasted without this line.
constexpr std::string_view kNvprofSummaryHeader = "Type  Time(%)  Time  Calls  Avg  Min  Max  Name";

// Blanks the marks that begin a comment or a quotation, and says whether there were any.
bool unquote(std::string& line) {
  const std::size_t length = std::min(line.size(), line.find_first_not_of("#/*> "));
  const bool is_quoted = line.find_first_not_of(' ') < length;
  std::fill_n(line.begin(), length, ' ');
  return is_quoted;
}

// In some locales nsys groups digits with no-break spaces, which must not be mistaken for the gap between cells.
std::string with_apostrophes_in_numbers(std::string_view line) {
  return regex_replace<"(?<=\\d)(?:\u202f|\u00a0)(?=\\d{3}(?!\\d))">(line, "'");
}

bool begins_nvprof_summary(std::string_view line) {
  constexpr std::string_view type = "GPU activities:";
  return line.starts_with(type) && looks_numeric(trim(line.substr(type.size())));
}

class TableScanner {
 public:
  explicit TableScanner(const std::function<void(const TableRow&)>& visit) : visit_(visit) {}

  std::vector<std::string> scan(std::string_view text) {
    for (std::int64_t number = 1; !text.empty(); ++number) {
      const std::string_view pasted = take_text_line(text);
      std::string line = ruler_.empty() ? plain_line(pasted) : plain_line(with_apostrophes_in_numbers(pasted));
      is_quoted_ = unquote(line);
      is_last_line_ = text.empty();
      with_context(concat("line ", number), [&] { take(line); });
    }
    return std::move(missing_);
  }

 private:
  void take(const std::string& line) {
    const std::string_view content = trim(line);
    if (content.find_first_not_of(",;\"-+|:= \t") == std::string_view::npos) {
      if (is_open_ && rows_ == 0 && ruler_.empty()) ruler_ = ruler_starts(line);
      return;
    }
    if (auto header = read_table_header(line)) return open(std::move(*header), content);
    if (begins_nvprof_summary(content) && !(is_open_ && row_.header.has(Field::type) && !is_interrupted_))
      open(*read_table_header(kNvprofSummaryHeader), "");
    // A row that is commented out by itself is left out.
    if (take_title(content) || !is_open_ || (is_quoted_ && !is_table_quoted_) || !take_row(line))
      is_interrupted_ = true;
  }

  void open(TableHeader header, std::string_view line) {
    // A header that is repeated on each page goes on with its table.
    const bool continues = is_open_ && !is_interrupted_ && !line.empty() && line == header_line_;
    if (continues) return;
    ++row_.table;
    is_open_ = header.kind != TableKind::other && !of_calls_ && !(header.from_nvprof && of_ranges_);
    of_calls_ = is_interrupted_ = false;
    row_.header = std::move(header);
    row_.type.clear();
    header_line_ = line;
    is_table_quoted_ = is_quoted_;
    ruler_.clear();
    rows_ = 0;
  }

  // Takes a line that says which process, GPU or kernel the next rows are about. Returns false for any other line.
  bool take_title(std::string_view line) {
    if (line.starts_with("\"==") || line.starts_with("\"Kernel: ")) line.remove_prefix(1);
    if (line.starts_with("==")) {
      take_nvprof_message(line);
      line = trim(line.substr(std::min(line.size(), line.find(' '))));
      if (!line.starts_with("Device \"")) return true;
    }
    if (line.starts_with("Device \"")) {
      row_.device = trim(split(line, '"')[1]);
    } else if (line.starts_with("Kernel: ")) {
      row_.kernel = trim(line.substr(line.find(' ')));
    } else if (contains(line, "Statistics") && (contains(line, "OpenMP") || contains(line, "MPI "))) {
      of_calls_ = true;
    } else {
      return false;
    }
    return true;
  }

  void take_nvprof_message(std::string_view line) {
    if (contains(line, " records have invalid timestamps"))
      missing_.emplace_back("nvprof warns that some records have invalid timestamps");
    if (contains(line, "Profiling result") || contains(line, "Metric result") || contains(line, "Event result")) {
      row_.process = nvprof_process(line);
      row_.device.clear();
      of_ranges_ = false;
    }
    of_calls_ = contains(line, "API calls");
    of_ranges_ = of_ranges_ || contains(line, "NVTX result");
    is_open_ = is_open_ && !contains(line, " result") && !contains(lowercase(line), "profiling") && !of_calls_;
  }

  bool take_row(const std::string& line) {
    const TableHeader& header = row_.header;
    try {
      row_.cells = row_cells(line, header, ruler_);
    } catch (const InputError&) {
      if (is_interrupted_ || drops_cut_row()) return false;
      throw InputError("a quoted field does not end on its line: the file is cut short, or its lines are wrapped");
    }
    clear_placeholders();
    while (!row_.cells.empty() && row_.cells.back().empty()) row_.cells.pop_back();
    take_type();
    if (rows_ == 0 && take_units()) return true;

    const auto [numbers, wrong] = count_numbers();
    const Field last = header.has(Field::metric) ? Field::mean : Field::name;
    const bool is_whole = !row_.cell(last).empty() && row_.cells.size() <= header.columns.size();
    if (could_be_row() && is_whole && !wrong && numbers > 0) {
      ++rows_;
      is_interrupted_ = false;
      if (!row_.cell(header.key()).empty()) visit_(row_);
      return true;
    }
    // The further a line is from the rows, the more it must look like one to be taken for a broken one.
    const bool is_suspect = (is_last_line_ && !wrong) || (is_whole && header.separator != ' ');
    const int least_numbers = is_interrupted_ ? 6 : is_suspect ? 1 : 2;
    const bool is_broken = could_be_row() && numbers >= least_numbers && !contains(row_.type, "api calls");
    const bool ends_early = !wrong && row_.cells.size() <= header.columns.size();
    if (is_broken && !(ends_early && drops_cut_row())) refuse_row(wrong);
    take_stray_line(line);
    return false;
  }

  // nsys writes Python's word for nothing into the cells that do not apply; pandas, R and spreadsheets write theirs.
  // A launch cannot do without its time or its count, so those stay to be refused.
  void clear_placeholders() {
    const TableHeader& header = row_.header;
    for (std::size_t place = 0; place < std::min(row_.cells.size(), header.columns.size()); ++place) {
      const Field field = header.columns[place].field;
      if (field == Field::name || (field == header.key() && !row_.cell(Field::name).starts_with('['))) continue;
      if (!header.has(Field::metric) && is_placeholder(row_.cells[place])) row_.cells[place] = "-";
    }
  }

  // The rows before the end of a file that is cut short are still worth reading.
  bool drops_cut_row() {
    if (!is_last_line_ || rows_ == 0) return false;
    missing_.emplace_back("The file is cut short within a table's row");
    return true;
  }

  // A program's own output may follow a table of text. It seldom has both a number first and times in nvprof's style.
  [[nodiscard]] bool could_be_row() const {
    const TableHeader& header = row_.header;
    if (header.separator != ' ') return true;
    const std::string_view type = row_.cell(Field::type);
    if (header.from_nvprof && !type.empty() && !type.ends_with(':')) return false;
    const auto first = std::find_if(header.columns.begin(), header.columns.end(),
                                    [](const TableColumn& column) { return is_numeric(column.field); });
    const std::string_view time = row_.cell(header.has(Field::start) ? Field::start : Field::total);
    const bool lacks_time =
        header.from_nvprof && (header.has(Field::start) || header.has(Field::total)) && !time.ends_with('s');
    return looks_numeric(row_.cell(first->field)) && !(is_interrupted_ && lacks_time);
  }

  // Markdown may give nvprof's type a row of its own.
  void take_type() {
    const std::string type = lowercase(row_.cell(Field::type));
    const bool is_in_row = !type.empty() && looks_numeric(row_.cell(row_.header.key()));
    if (is_in_row || contains(type, "gpu activities") || contains(type, "api calls")) row_.type = type;
  }

  // Counts the numeric columns that hold a number, and finds the first that holds something else.
  [[nodiscard]] std::pair<int, std::optional<std::size_t>> count_numbers() const {
    const TableHeader& header = row_.header;
    // A metric may be a level, or a word that says why it has no value.
    const bool allows_words = header.has(Field::metric) && !looks_numeric(row_.cell(Field::mean));
    int numbers = 0;
    std::optional<std::size_t> wrong;
    for (std::size_t place = 0; place < std::min(row_.cells.size(), header.columns.size()); ++place) {
      const std::string& cell = row_.cells[place];
      const Field field = header.columns[place].field;
      if (!is_numeric(field) || cell.empty() || cell == "-" || cell.starts_with('<')) continue;
      numbers += looks_numeric(cell) ? 1 : 0;
      if (!looks_numeric(cell) && !wrong && (field == header.key() || !allows_words)) wrong = place;
    }
    return {numbers, wrong};
  }

  [[noreturn]] void refuse_row(std::optional<std::size_t> wrong) const {
    const std::vector<TableColumn>& columns = row_.header.columns;
    if (row_.cells.size() > columns.size())
      throw InputError("the row has more fields than the header; a name or a decimal comma must be in quotes");
    if (!wrong) throw InputError("the row ends early or has no name: the file is cut short, or its lines are wrapped");
    throw InputError(concat("'", shortened(row_.cells[*wrong], 40), "' is no number, and stands under '",
                            columns[*wrong].title, "'",
                            row_.header.separator == ' ' ? ". If the table lost its alignment, use its CSV" : ""));
  }

  // nvprof's CSV has its units in a row of their own.
  bool take_units() {
    std::vector<TableColumn>& columns = row_.header.columns;
    if (row_.header.separator == ' ' || row_.cells.size() < 2 || row_.cells.size() > columns.size() ||
        !row_.cell(Field::name).empty() || std::any_of(row_.cells.begin(), row_.cells.end(), looks_numeric))
      return false;
    for (std::size_t place = 0; place < row_.cells.size(); ++place) {
      if (columns[place].unit.empty() && row_.cells[place] != "-") columns[place].unit = row_.cells[place];
    }
    return true;
  }

  // A title or a program's output leaves the table open; the header of a table that is not known ends it.
  void take_stray_line(std::string_view line) {
    constexpr std::ptrdiff_t least_titles = 4;
    const std::vector<std::string> cells = row_.header.separator == ' ' ? cells_between(line, ' ') : row_.cells;
    if (std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); }) >= least_titles &&
        std::none_of(cells.begin(), cells.end(), looks_numeric))
      is_open_ = false;
    const std::string_view content = trim(line);
    const bool is_ellipsis = content == "..." || content == "\u2026" || content == "[...]" || content == "<truncated>";
    if (is_ellipsis && !is_interrupted_ && !contains(row_.type, "api") && missing_.empty())
      missing_.emplace_back("Rows are left out of a table, where it has an ellipsis");
  }

  const std::function<void(const TableRow&)>& visit_;
  TableRow row_;
  std::string header_line_;
  std::vector<std::size_t> ruler_;
  std::vector<std::string> missing_;
  std::int64_t rows_ = 0;
  bool is_open_ = false;
  bool is_interrupted_ = false;  // True after a line that is not a row.
  bool is_last_line_ = false;
  bool is_quoted_ = false;
  bool is_table_quoted_ = false;
  bool of_calls_ = false;   // The next table lists the host's API calls.
  bool of_ranges_ = false;  // The tables from here on repeat the kernels under each NVTX range.
};

}  // namespace

std::string_view TableRow::cell(Field field) const {
  const auto place = header.places[field];
  return place && *place < cells.size() && cells[*place] != "-" ? std::string_view(cells[*place]) : "";
}

std::optional<int> nvprof_process(std::string_view line) {
  if (!line.starts_with("==")) return std::nullopt;
  int process = 0;
  const auto read = std::from_chars(line.data() + 2, line.data() + line.size(), process);
  return read.ec == std::errc() ? std::optional(process) : std::nullopt;
}

bool has_profiler_output(std::string_view text) {
  while (!text.empty()) {
    std::string line = plain_line(take_text_line(text));
    unquote(line);
    if (read_table_header(line) || begins_nvprof_summary(trim(line)) || contains(line, "== NVPROF is profiling"))
      return true;
  }
  return false;
}

std::vector<std::string> visit_table_rows(std::string_view text, const std::function<void(const TableRow&)>& visit) {
  return TableScanner(visit).scan(text);
}

}  // namespace warpbound

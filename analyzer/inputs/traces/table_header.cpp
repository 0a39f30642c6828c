#include "analyzer/inputs/traces/table_header.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "analyzer/inputs/text/records.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

std::string squeezed_title(std::string_view title) {
  std::string letters(title);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_'; });
  return letters;
}

// Maps the titles of all versions of both tools to their fields. Titles are in lower case and without a unit.
const std::map<std::string, Field>& fields_by_title() {
  static const auto fields = [] {
    using enum Field;
    const std::initializer_list<std::pair<Field, std::string_view>> rows{
        {name, "name,kernel,kernel name,operation"},
        {type, "type,category"},
        {total, "time,total time"},
        {launches, "instances,invocations"},
        {calls, "calls,# of calls"},
        {mean, "avg,average"},
        {median, "med,median"},
        {shortest, "min,minimum"},
        {longest, "max,maximum"},
        {start, "start,kernel start"},
        {duration, "duration,kernel dur"},
        {correlation, "corrid"},
        {grid, "gridxyz,grid size"},
        {grid_x, "grdx,grid x"},
        {grid_y, "grdy,grid y"},
        {grid_z, "grdz,grid z"},
        {block, "blockxyz,block size"},
        {block_x, "blkx,block x"},
        {block_y, "blky,block y"},
        {block_z, "blkz,block z"},
        {registers, "reg/trd,regs,registers per thread"},
        {static_shared, "stcsmem,ssmem,static smem"},
        {dynamic_shared, "dymsmem,dsmem,dynamic smem"},
        {bytes, "bytes,size"},
        {managed_bytes, "unified memory"},
        {source_kind, "srcmemkd,srcmemtype"},
        {target_kind, "dstmemkd,dstmemtype"},
        {device, "device,devid"},
        {context, "context,ctx"},
        {metric, "metric name,event name"},
        {description, "metric description"},
        {host_subject, "range,nvtx range,style,source,num calls,count,operations,self cpu"}};
    std::map<std::string, Field> by_title;
    for (const auto& [field, titles] : rows) {
      for (const std::string_view title : split(titles, ',')) by_title[squeezed_title(title)] = field;
    }
    return by_title;
  }();
  return fields;
}

TableColumn column_titled(std::string_view cell) {
  const std::size_t open = cell.ends_with(')') ? cell.rfind('(') : std::string_view::npos;
  TableColumn column{.title = lowercase(trim(cell.substr(0, open)))};
  if (open != std::string_view::npos) column.unit = trim(cell.substr(open + 1, cell.size() - open - 2));
  std::erase(column.title, '*');
  if (const auto known = fields_by_title().find(squeezed_title(column.title)); known != fields_by_title().end())
    column.field = column.unit == "%" ? Field::share : known->second;
  return column;
}

// Where pasting has left one space between the titles, a word joins the one before it if the two are known together.
std::vector<std::string> titles_among_words(std::string_view line) {
  std::vector<std::string> titles;
  for (const std::string_view word : split(trim(line), ' ')) {
    if (!titles.empty() &&
        (word.starts_with('(') || column_titled(concat(titles.back(), " ", word)).field != Field::other)) {
      titles.back() += concat(" ", word);
    } else {
      titles.emplace_back(word);
    }
  }
  return titles;
}

std::optional<TableKind> kind_of(const TableHeader& header) {
  using enum Field;
  const bool has_shape = header.has(grid) || header.has(grid_x);
  const bool is_timed = header.has(total) || header.has(mean);
  if (header.has(metric) && header.has(launches) && header.has(mean) && header.has(shortest)) return TableKind::metrics;
  if (header.has(host_subject) && (header.has(name) ? is_timed || header.has(calls) : is_timed && header.has(share)))
    return TableKind::other;
  if (header.has(metric)) return std::nullopt;
  // A table that lacks a needed column is still recognised as these tools' output.
  const auto incomplete = (header.has(grid_x) && header.has(block_x)) || (header.has(share) && header.has(mean))
                              ? std::optional(TableKind::other)
                              : std::nullopt;
  if (!header.has(name)) return incomplete;
  if (header.has(duration) && has_shape && (header.has(start) || header.has(registers))) {
    // Nsight Compute's tables have these titles too, but a context and no start.
    if (!header.has(start) && !header.has(grid_x)) return std::nullopt;
    return header.has(registers) ? TableKind::trace : TableKind::launches;
  }
  if (header.is_summary() && is_timed && (header.has(share) || header.has(total))) {
    return has_shape                                  ? TableKind::shape_summary
           : header.has(type) && header.has(launches) ? TableKind::mixed_summary
                                                      : TableKind::summary;
  }
  const bool begins_like_metrics = header.places[device] < header.places[context] && header.has(device) &&
                                   header.columns[*header.places[name]].title == "kernel";
  return begins_like_metrics ? std::optional(TableKind::launch_metrics) : incomplete;
}

std::optional<TableHeader> header_of(const std::vector<std::string>& titles, char separator) {
  TableHeader header{.separator = separator};
  for (const std::string& title : titles) {
    TableColumn column = column_titled(title);
    // Of two columns of time, the first has lost its "(%)".
    if (column.field == Field::total && header.has(Field::total) && !header.has(Field::share)) {
      header.places[Field::share] = std::exchange(header.places[Field::total], std::nullopt);
      header.columns[*header.places[Field::share]].field = Field::share;
    }
    if (header.has(column.field)) column.field = Field::other;
    header.places[column.field] = header.columns.size();
    header.columns.push_back(std::move(column));
  }
  while (!header.columns.empty() && header.columns.back().title.empty()) header.columns.pop_back();
  const auto kind = kind_of(header);
  if (!kind) return std::nullopt;
  header.kind = *kind;
  const auto is_titled = [&](Field field, std::string_view start) {
    return header.has(field) && header.columns[*header.places[field]].title.starts_with(start);
  };
  header.from_nvprof = is_titled(Field::total, "time") || is_titled(Field::grid, "grid s") ||
                       is_titled(Field::grid_x, "grid ") || kind == TableKind::metrics ||
                       kind == TableKind::launch_metrics;
  // Early versions of nsys count CUDA's calls under the title that nvprof has for launches.
  if (header.has(Field::calls) && !header.from_nvprof) header.kind = TableKind::other;
  return header;
}

}  // namespace

Field TableHeader::key() const {
  if (kind == TableKind::launch_metrics) return Field::context;
  return has(Field::duration) ? Field::duration : has(Field::calls) ? Field::calls : Field::launches;
}

bool is_numeric(Field field) {
  using enum Field;
  static constexpr std::array texts{other,  name,   type,        source_kind,  target_kind,
                                    device, metric, description, host_subject, managed_bytes};
  return std::find(texts.begin(), texts.end(), field) == texts.end();
}

std::vector<std::string> cells_between(std::string_view line, char separator) {
  if (separator != ' ' && separator != '|') return take_csv_record(line, separator);
  line = trim(line);
  if (line.starts_with('|')) line.remove_prefix(1);
  const std::string_view mark = separator == ' ' ? "  " : "|";
  std::vector<std::string> cells;
  while (!line.empty()) {
    std::size_t end = line.find(mark);
    if (separator == '|' && end != std::string_view::npos && line.substr(0, end).ends_with("operator"))
      end = line.find(" |", end);
    std::string& cell = cells.emplace_back(trim(line.substr(0, end)));
    if (separator == '|') std::erase(cell, '`');
    line = end == std::string_view::npos ? "" : trim(line.substr(line.find(mark, end) + 1));
  }
  return cells;
}

std::optional<TableHeader> read_table_header(std::string_view line) {
  constexpr std::size_t longest = 1 << 14;  // nvprof's header may name 200 metrics.
  if (line.size() > longest) return std::nullopt;
  const std::string lower = lowercase(line);
  const auto has = [&](std::string_view word) { return contains(lower, word); };
  if (!has("calls") && !has("instances") && !has("invocations") && !has("dur") && !has("context") && !has("time"))
    return std::nullopt;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    if (line.find(separator) == std::string_view::npos) continue;
    try {
      const bool is_collapsed = separator == ' ' && !contains(trim(line), "  ");
      if (auto header = header_of(is_collapsed ? titles_among_words(line) : cells_between(line, separator), separator))
        return header;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a line with a stray quote is no header
    }
  }
  return std::nullopt;
}

}  // namespace warpbound

#include "analyzer/inputs/ncu/text_lines.hpp"

#include <algorithm>

#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/text/plain_line.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

// Stores one item of a heading, such as "Stream 7", and says whether it is one. `is_sure` is set by the items that only
// Nsight Compute prints.
bool take_fact(std::string_view fact, NcuLaunch& launch, bool& is_sure) {
  if (const RegexMatch count = regex_search<R"(^(\d+) invocations$)">(fact))
    return take_fact(concat("Invocations ", count[1]), launch, is_sure);
  const RegexMatch match =
      regex_search<R"(^(CC|Device|Invocations|(?:Block|Grid) Size|(?:Green )?Context|Stream|\d{4}-.*) (\d[^ ]*+)$)">(
          fact);
  const std::string_view key = match[1];
  if (key == "CC") launch.capability = match[2];
  if (key == "Device") launch.device = match[2];
  if (key == "Invocations") launch.invocations = match[2];
  if (key == "Block Size") launch.block = match[2];
  if (key == "Grid Size") launch.grid = match[2];
  is_sure = is_sure || key == "Context" || key == "Green Context" || key == "CC" || key == "Invocations";
  return static_cast<bool>(match);
}

// Labels are capitalised, and units are not, but for their prefixes.
bool is_unit_word(std::string_view word) {
  return word == "%" || word == "SM" || contains(word, "byte") || lowercase(word).ends_with("hz") ||
         (word[0] != '(' && word[0] != '[' && lowercase(word) == word) || word.ends_with("B") || contains(word, "B/");
}

// A number may be several words, in a locale that writes 23 982 976.
std::string_view first_number(std::string_view values) {
  return regex_search<R"(^(?:\d{1,3} (?=\d{3}(?!\d)))*+[^ ]++)">(values)[0];
}

// Of three or more words, the last is a number by itself unless it has a fraction, as every mean does.
std::string_view last_number(std::string_view values) {
  const std::string_view last = values.substr(values.rfind(' ') + 1);
  if (last.find_first_of(".,") == std::string_view::npos && regex_matches<"^([^ ]++ ++){2}">(values)) return last;
  return regex_search<R"((?<![^ ])(?:\d{1,3} (?=\d{3}(?!\d)))*+[^ ]++(*SKIP)$)">(values)[0];
}

}  // namespace

std::string unadorned_line(std::string_view line) {
  std::string plain = plain_line(line);
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '\t' || letter == '|'; }, ' ');
  const std::string_view text = trim(plain);
  return std::string(text.substr(regex_search<R"(^(?:(?:\d[^ ]*+|[>/*]++)(?: [ \r\n]*+|$))*+)">(text).stop()));
}

std::optional<NcuLaunch> launch_heading(std::string_view line) {
  NcuLaunch launch;
  bool is_sure = false;
  while (!line.empty()) {
    const std::size_t comma = line.rfind(", ");
    if (!take_fact(trim(line.substr(comma == std::string_view::npos ? 0 : comma + 1)), launch, is_sure)) break;
    line = line.substr(0, comma == std::string_view::npos ? 0 : comma);
  }
  if (const RegexMatch shapes = regex_search<R"((\([\d,. ]*+\))x(\([\d,. ]*+\))$)">(line)) {
    launch.grid = shapes[1];
    launch.block = shapes[2];
    line = line.substr(0, shapes.start());
  }
  if (!is_sure && !launch.grid.starts_with('(')) return std::nullopt;
  launch.kernel = trim(line);
  return launch;
}

std::size_t ruled_columns(std::string_view line) {
  if (!line.starts_with("--") || line.find_first_not_of("- ") != std::string_view::npos) return 0;
  return regex_replace<"-++ *+">(line, "-").size();
}

std::optional<MetricRow> metric_row(std::string_view line, bool is_summary) {
  if (line.substr(0, line.find(' ')) == kDeviceNameMetric && line != kDeviceNameMetric)
    return MetricRow{std::string(kDeviceNameMetric), "", trim(line.substr(kDeviceNameMetric.size()))};
  // The values are the first run of words that are numbers or stand for a missing one.
  const RegexMatch values = regex_search<R"((?<! )(?: ++(?:-?\d[^ ]*+|(?:\(!\)|n/a|inf|[^ ]*nan)(?![^ ])))++)">(line);
  if (!values) return std::nullopt;
  const std::string_view head = line.substr(0, values.start());
  const std::string_view last = head.substr(head.rfind(' ') + 1);
  const std::string_view before = trim(head.substr(0, head.size() - last.size()));
  const bool is_bracketed = last.starts_with('[') && last.ends_with(']');
  // "Waves Per SM" has no unit, and "# SMs" has SM.
  const bool has_unit =
      !before.empty() &&
      (is_bracketed || (is_unit_word(last) && lowercase(before.substr(before.rfind(' ') + 1)) != "per"));
  MetricRow row{.label = regex_replace<" {2,}">(has_unit ? before : head, " "),
                .value = is_summary ? last_number(trim(values[0])) : first_number(trim(values[0]))};
  if (has_unit) row.unit = is_bracketed ? last.substr(1, last.size() - 2) : last;
  if (!has_unit || is_bracketed) row.rest = trim({row.value.end(), line.end()});
  return row;
}

}  // namespace warpbound

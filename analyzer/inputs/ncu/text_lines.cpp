#include "analyzer/inputs/ncu/text_lines.hpp"

#include <algorithm>
#include <vector>

#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/text/plain_line.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Words = std::vector<std::string_view>;
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
std::size_t leading_digits(std::string_view word) { return std::ranges::find_if_not(word, is_digit) - word.begin(); }

Words words_of(std::string_view line) {
  Words words;
  for (std::size_t at = line.find_first_not_of(' '); at != kNowhere; at = line.find_first_not_of(' ', at)) {
    words.push_back(line.substr(at, line.find(' ', at) - at));
    at += words.back().size();
  }
  return words;
}

std::string_view spanning(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

// Takes the launch's next fact, such as "Stream 7", and says whether it is one.
bool take_fact(std::string_view fact, NcuLaunch& launch, bool& is_sure) {
  const std::size_t space = fact.rfind(' ');
  const std::string_view key = fact.substr(0, space), value = fact.substr(space + 1);
  if (space == kNowhere) return false;
  if (value == "invocations" && leading_digits(key) == key.size())
    return take_fact(concat("Invocations ", key), launch, is_sure);
  if (leading_digits(value) == 0) return false;
  constexpr std::size_t year = 4;
  const bool is_date = leading_digits(fact) == year && fact[year] == '-';
  std::string* const member = key == "CC"            ? &launch.capability
                              : key == "Device"      ? &launch.device
                              : key == "Invocations" ? &launch.invocations
                              : key == "Block Size"  ? &launch.block
                              : key == "Grid Size"   ? &launch.grid
                                                     : nullptr;
  if (member != nullptr) *member = value;
  const bool is_context = key == "Context" || key == "Green Context";
  is_sure = is_sure || is_context || key == "CC" || key == "Invocations";
  return member != nullptr || is_date || is_context || key == "Stream";
}

// Takes "(64, 1, 1)x(256, 1, 1)" from the end of the text.
void take_shapes(std::string_view& text, NcuLaunch& launch) {
  const std::size_t times = text.rfind(")x(");
  const std::size_t open = times == kNowhere ? kNowhere : text.rfind('(', times);
  if (open == kNowhere || !text.ends_with(')') || text.find_first_not_of("0123456789,. ()x", open) != kNowhere) return;
  launch.grid = text.substr(open, times + 1 - open);
  launch.block = text.substr(times + 2);
  text = trim(text.substr(0, open));
}

bool begins_value(std::string_view word) {
  return leading_digits(word.substr(word.starts_with('-') ? 1 : 0)) > 0 || word == "(!)" || word == "n/a" ||
         word.ends_with("nan") || word == "inf";
}

// Labels are capitalised, and units are not, but for their prefixes.
bool is_unit_word(std::string_view word) {
  return word == "%" || word == "SM" || contains(word, "byte") || lowercase(word).ends_with("hz") ||
         (word[0] != '(' && word[0] != '[' && lowercase(word) == word) || word.ends_with("B") || contains(word, "B/");
}

// Whether they are parts of one number, in a locale that writes 23 982 976.
bool continues_number(std::string_view before, std::string_view after) {
  constexpr std::size_t group = 3;
  return before.size() <= group && leading_digits(before) == before.size() && leading_digits(after) == group &&
         after.data() == before.data() + before.size() + 1;
}

std::string_view first_number(const Words& words, std::size_t start) {
  std::size_t last = start;
  while (last + 1 < words.size() && continues_number(words[last], words[last + 1])) ++last;
  return spanning(words[start], words[last]);
}

std::string_view last_number(const Words& words, std::size_t start) {
  std::size_t last = start;
  while (last + 1 < words.size() && begins_value(words[last + 1])) ++last;
  // Every mean has a fraction, which ends the number before it.
  const bool has_fraction = words[last].find_first_of(".,") != kNowhere;
  const bool is_alone = last - start < 2;
  std::size_t first = last;
  while ((has_fraction || is_alone) && first > start && continues_number(words[first - 1], words[first])) --first;
  return spanning(words[first], words[last]);
}

}  // namespace

std::string unadorned_line(std::string_view line) {
  std::string plain = plain_line(line);
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '\t' || letter == '|'; }, ' ');
  std::string_view rest = trim(plain);
  while (!rest.empty()) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (!is_digit(word[0]) && word.find_first_not_of(">/*") != kNowhere) break;
    rest = trim(rest.substr(word.size()));
  }
  return std::string(rest);
}

std::optional<NcuLaunch> launch_heading(std::string_view line) {
  NcuLaunch launch;
  bool is_sure = false;
  while (!line.empty()) {
    const std::size_t comma = line.rfind(", ");
    if (!take_fact(trim(line.substr(comma == kNowhere ? 0 : comma + 1)), launch, is_sure)) break;
    line = line.substr(0, comma == kNowhere ? 0 : comma);
  }
  take_shapes(line, launch);
  if (!is_sure && !launch.grid.starts_with('(')) return std::nullopt;
  launch.kernel = trim(line);
  return launch;
}

std::size_t ruled_columns(std::string_view line) {
  return line.starts_with("--") && line.find_first_not_of("- ") == kNowhere ? words_of(line).size() : 0;
}

std::optional<MetricRow> metric_row(std::string_view line, bool is_summary) {
  const Words words = words_of(line);
  if (words.size() < 2) return std::nullopt;
  if (words.front() == kDeviceNameMetric)
    return MetricRow{std::string(words.front()), "", spanning(words[1], words.back())};
  const auto start =
      static_cast<std::size_t>(std::find_if(words.begin() + 1, words.end(), begins_value) - words.begin());
  if (start == words.size()) return std::nullopt;
  const std::string_view before = words[start - 1];
  const bool is_bracketed = before.starts_with('[') && before.ends_with(']');
  // "Waves Per SM" has no unit, and "# SMs" has SM.
  const bool has_unit = start > 1 && (is_bracketed || (is_unit_word(before) && lowercase(words[start - 2]) != "per"));
  MetricRow row{.value = is_summary ? last_number(words, start) : first_number(words, start)};
  if (has_unit) row.unit = is_bracketed ? before.substr(1, before.size() - 2) : before;
  if (!has_unit || is_bracketed) row.rest = trim({row.value.end(), line.end()});
  for (std::size_t index = 0; index < start - (has_unit ? 1 : 0); ++index)
    row.label += concat(index == 0 ? "" : " ", words[index]);
  return row;
}

}  // namespace warpbound

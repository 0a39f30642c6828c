#include "analyzer/inputs/text/plain_line.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

using Respelling = std::pair<std::string_view, std::string_view>;

constexpr Respelling kRespellings[] = {
    {"\u00c2\u00a0", " "},  // a no-break space that was encoded twice
    {"\u00a0", " "},       {"\u2002", " "}, {"\u2003", " "}, {"\u2007", " "}, {"\u2009", " "}, {"\u202f", " "},
    {"\u3000", " "},       {"\u200b", ""},  {"\ufeff", ""},  {"\u00ad", ""},  {"\u2018", "'"}, {"\u2019", "'"},
    {"&nbsp;", " "},       {"&#39;", "'"},  {"&#x27;", "'"}, {"&gt;", ">"},   {"&lt;", "<"}};

// In Windows-1252. After a byte of ASCII they cannot be part of UTF-8.
constexpr Respelling kSingleBytes[] = {{"\xa0", " "}, {"\x91", "'"}, {"\x92", "'"}};

// The length of the terminal's escape sequence with which `text` begins.
std::size_t escape_length(std::string_view text) {
  const std::string_view rest = text.substr(1);
  std::size_t end = 0;
  if (rest.starts_with('[')) end = rest.find_first_not_of("0123456789;:?", 1);
  if (rest.starts_with(']')) end = rest.find_first_of("\a\\");
  if (rest.starts_with('(')) end = 1;
  return end == std::string_view::npos ? text.size() : std::min(text.size(), end + 2);
}

// What to take from the start of `text`, and what to put in its place.
Respelling respelling_of(std::string_view text, bool after_ascii) {
  if (text.front() == '\x1b') return {text.substr(0, escape_length(text)), ""};
  if (text.front() == '\0') return {text.substr(0, 1), ""};
  for (const Respelling& each : kRespellings) {
    if (text.starts_with(each.first)) return each;
  }
  for (const Respelling& each : kSingleBytes) {
    if (after_ascii && text.starts_with(each.first)) return each;
  }
  return {text.substr(0, 1), text.substr(0, 1)};
}

// Of "2025-03-04T10:20:30.1234567Z ", with which GitHub, Azure and Docker begin each line; 0 where there is none.
std::size_t timestamp_length(std::string_view line) {
  const std::string_view stamp = line.substr(0, line.find_first_not_of("0123456789-T:."));
  return stamp.find('T') == std::string_view("2025-03-04").size() && line.substr(stamp.size()).starts_with("Z ")
             ? stamp.size() + 2
             : 0;
}

}  // namespace

std::string plain_line(std::string_view line) {
  const auto is_ordinary = [](unsigned char letter) {
    return letter != 0 && letter != 0x1b && letter < 0x80 && letter != '&';
  };
  std::string plain;
  while (true) {
    const auto run = static_cast<std::size_t>(std::find_if_not(line.begin(), line.end(), is_ordinary) - line.begin());
    plain += line.substr(0, run);
    line.remove_prefix(run);
    if (line.empty()) break;
    const auto [from, to] = respelling_of(line, plain.empty() || static_cast<unsigned char>(plain.back()) < 0x80);
    plain += to;
    line.remove_prefix(from.size());
  }
  plain.erase(0, timestamp_length(plain));
  return plain;
}

}  // namespace warpbound

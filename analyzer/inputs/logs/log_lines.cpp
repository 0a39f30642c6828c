#include "analyzer/inputs/logs/log_lines.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kDigits = "0123456789";

// The offset of the last byte of the terminal's escape sequence that begins at `at`.
std::size_t end_of_escape(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at + 1);
  std::size_t end = 0;
  if (rest.starts_with('[')) end = rest.find_first_not_of("0123456789;:?", 1);
  if (rest.starts_with(']')) end = rest.find_first_of("\a\\");
  if (rest.starts_with('(')) end = 1;
  return end == std::string_view::npos ? line.size() : at + 1 + end;
}

void strip_escapes(std::string_view line, std::string& plain) {
  plain.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\x1b') {
      at = end_of_escape(line, at);
    } else if (line[at] != '\0') {
      plain += line[at];
    }
  }
}

// MSBuild's "2>" or "2:5>", or Docker's "#12". CI may put a timestamp before it, and a job's name and a tab before
// that.
std::optional<std::string_view> stream_of(std::string_view line) {
  const std::size_t job_end = line.substr(0, line.find('>')).rfind('\t');
  if (job_end != std::string_view::npos) line.remove_prefix(job_end + 1);
  const std::size_t end = line.find_first_not_of("0123456789:.,+-/[]TZ ");
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view tag;
  if (line[end] == '>') {
    tag = line.substr(0, end);
    tag.remove_prefix(tag.find_last_not_of("0123456789:") + 1);
  } else if (line[end] == '#') {
    tag = line.substr(end + 1, line.find_first_not_of(kDigits, end + 1) - end - 1);
  }
  return tag.empty() ? std::nullopt : std::optional(tag);
}

// What follows the tool's name: " info    : ", " : info : " in CUDA 5, or " k.ptx, line 7; warning : ".
bool read_level(std::string_view rest, LogLine& line) {
  constexpr std::array<std::string_view, 4> levels{"info", "warning", "error", "fatal"};
  constexpr std::size_t longest_place = 512;
  const std::string_view head = rest.substr(0, longest_place);
  if (rest.starts_with(".exe")) rest.remove_prefix(4);
  if (const std::size_t end = head.find("; ", head.find(", line ")); end != std::string_view::npos)
    rest = {head.data() + end + 1, rest.data() + rest.size()};
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t:")));
  for (const std::string_view level : levels) {
    if (!rest.starts_with(level)) continue;
    const std::string_view after = trim(rest.substr(level.size()));
    if (!after.starts_with(':')) return false;
    line.level = level;
    line.message = trim(after.substr(1));
    return true;
  }
  return false;
}

bool read_line(std::string_view text, LogLine& line) {
  // PowerShell repeats a program's first line in its own report of it.
  if (contains(text, "+ CategoryInfo")) return false;
  for (const std::string_view tool : {"ptxas", "nvlink"}) {
    line.from_linker = tool == "nvlink";
    for (std::size_t at = text.find(tool); at != std::string_view::npos; at = text.find(tool, at + 1)) {
      if (read_level(text.substr(at + tool.size()), line)) return true;
    }
  }
  // The one line that does not name its tool.
  const std::size_t frame = text.find(" bytes stack frame");
  if (frame == std::string_view::npos || frame == 0) return false;
  line.from_linker = false;
  line.level = "info";
  line.message = trim(text.substr(text.find_last_not_of(kDigits, frame - 1) + 1));
  return true;
}

}  // namespace

void visit_log_lines(std::string_view text, const std::function<void(const LogLine&)>& visit) {
  LogLine line;
  std::string plain;
  for (const std::string_view whole : split(text, '\n')) {
    ++line.number;
    for (const std::string_view part : split(whole, '\r')) {
      strip_escapes(part, plain);
      // MSBuild's console names the project only when it changes.
      if (const auto stream = stream_of(plain)) line.stream = *stream;
      if (read_line(plain, line)) visit(line);
    }
  }
}

}  // namespace warpbound

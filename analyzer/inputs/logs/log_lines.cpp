#include "analyzer/inputs/logs/log_lines.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/inputs/logs/compile_command.hpp"
#include "analyzer/inputs/logs/log_gaps.hpp"
#include "analyzer/inputs/logs/logged_figures.hpp"
#include "analyzer/inputs/logs/pasted_text.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

// This is enough for a name of 16 KB wrapped at 80 columns. It is bounded because each piece reparses the message.
constexpr int kMostPieces = 200;
// A message's prefix is compared with every later line, so its length is bounded.
constexpr std::size_t kLongestPrefix = 512;

bool is_symbol(std::string_view text) { return regex_matches<R"(^[\w$]*+$)">(text); }

bool holds_figures(std::string_view line) {
  return regex_matches<"bytes (smem|spill|cmem)|cumulative stack|Compiling entry|Function properties for">(line);
}

// Recognises the first letters of "ptxas info :" and its like, with which a truncated log may end.
bool begins_a_message(std::string_view text) {
  const std::string packed = without_spaces(text);
  for (const std::string_view tool : {"ptxas", "nvlink"}) {
    for (const std::string_view level : {"info", "warning", "error", "fatal"}) {
      if (concat(tool, level).starts_with(packed)) return true;
    }
  }
  return false;
}

class LineJoiner {
 public:
  explicit LineJoiner(const std::function<void(const LogLine&)>& visit) : visit_(visit) {}

  void take(std::string_view line, std::int64_t number, bool unterminated) {
    // PowerShell repeats a program's first line in its own report of it.
    if (trim(line).empty() || contains(line, "+ CategoryInfo")) return;
    number_ = number;
    // MSBuild's console names the project only when it changes.
    if (const auto project = project_of(line); project && *project != project_) {
      flush();
      project_ = *project;
    }
    std::optional<MessageStart> start = find_message(line);
    if (!start && !(held_ && held_->message.empty())) start = find_bare_message(line);
    if (start || find_frame(line)) {
      take_messages(line, start);
    } else {
      take_other(line, unterminated);
    }
    if (held_) held_->unterminated = unterminated;
  }

  void flush() {
    if (!held_) return;
    if (held_->kind == Kind::entry) last_entry_ = without_spaces(function_named_by(*held_));
    last_kind_ = held_->kind;
    visit_(*held_);
    held_.reset();
  }

 private:
  using Kind = LogLine::Kind;

  void hold(std::string_view message, const MessageStart& start = {}) {
    flush();
    held_ = {number_, project_ + job_, start.from_linker, std::string(start.level), std::string(trim(message))};
    held_->kind = kind_of_message(*held_);
    ends_in_space_ = message.ends_with(' ');
    pieces_ = 1;
  }

  void take_messages(std::string_view line, std::optional<MessageStart> start) {
    const std::size_t first = std::min(start ? start->prefix_end : line.size(), find_frame(line).value_or(line.size()));
    const std::string_view prefix = line.substr(0, std::min(first, kLongestPrefix));
    if (start) prefix_ = prefix;
    if (const auto job = job_of(prefix); job || start) job_ = job.value_or("");
    if (!start || first < start->prefix_end)
      hold(line.substr(first, (start ? start->prefix_end : line.size()) - first));
    while (start) {
      line.remove_prefix(start->text_begin);
      const std::optional<MessageStart> next = find_message(line);
      const std::string_view text = line.substr(0, next ? next->prefix_end : line.size());
      const std::size_t frame = start->level == "info" ? find_frame(text).value_or(text.size()) : text.size();
      if (frame == text.size() || !trim(text.substr(0, frame)).empty()) hold(text.substr(0, frame), *start);
      if (frame < text.size()) hold(text.substr(frame));
      start = next;
    }
  }

  void take_other(std::string_view line, bool unterminated) {
    const std::string_view body = without_prefix(line, prefix_);
    if (trim(body).empty() && !unterminated) return;
    if (tells_of_failure(trim(body))) return report_gap(shortened(trim(body), 200), Kind::failure);
    if (tells_of_omission(trim(body))) return report_gap("lines are left out: " + shortened(trim(body), 200));
    if (compile_command_in(line)) {
      flush();
      return visit_(
          {.number = number_,
           .stream =
               concat(project_, job_of(line.substr(0, std::min(line.find("nvcc"), line.find("ptxas")))).value_or("")),
           .message = std::string(line),
           .kind = Kind::command});
    }
    if (held_ && !trim(body).empty() && (extend(body) || begin_frame(body))) return;
    flush();
    if (unterminated && begins_a_message(body)) return report_gap("the log ends within a line");
    if (last_kind_ != Kind::remark && last_kind_ != Kind::new_file && holds_figures(line))
      report_gap("these words belong to no record: " + shortened(trim(body), 200));
  }

  void report_gap(std::string why, Kind kind = Kind::gap) {
    flush();
    visit_({.number = number_, .message = std::move(why), .kind = kind});
  }

  // Starts a frame whose line is wrapped within its first words.
  bool begin_frame(std::string_view body) {
    if (held_->kind != Kind::properties || held_->from_linker || !body.starts_with(' ')) return false;
    const std::string packed = without_spaces(body);
    const std::size_t digits = std::min(packed.size(), packed.find_first_not_of("0123456789"));
    if (digits == 0 || !std::string_view("bytesstackframe").starts_with(packed.substr(digits))) return false;
    hold(body);
    held_->kind = Kind::frame;
    return true;
  }

  // Nothing marks the end of a wrapped name, so it is compared with the name in the entry before it.
  [[nodiscard]] bool continues_name(std::string_view body) const {
    const std::string packed = without_spaces(held_->message);
    const std::string name = packed.substr(packed.find("for") + 3);
    if (last_entry_.starts_with(name + without_spaces(body))) return true;
    if (name == last_entry_) return false;
    if (std::count(name.begin(), name.end(), '(') > std::count(name.begin(), name.end(), ')')) return true;
    return is_symbol(name) && !body.starts_with("  ") && is_symbol(trim(body));
  }

  [[nodiscard]] bool is_continued_by(std::string_view body) const {
    const std::string packed = without_spaces(held_->message);
    const std::string piece = without_spaces(body);
    if (held_->kind == Kind::frame || held_->kind == Kind::usage) {
      if (piece == ",") return false;  // In a notebook's JSON, a comma separates the lines.
      const LoggedFigures figures = read_figures(packed + piece);
      return figures.ending != LoggedFigures::Ending::garbled && !figures.has_other_text;
    }
    if (is_unfinished(*held_, packed)) return true;
    if (held_->kind == Kind::entry)
      return arch_named_by(*held_).empty() && (piece.starts_with("for") || std::string_view("for").starts_with(piece));
    return held_->kind == Kind::properties && !held_->from_linker && continues_name(body);
  }

  bool extend(std::string_view body) {
    if (pieces_ == kMostPieces || !is_continued_by(body)) return false;
    ++pieces_;
    std::string& message = held_->message;
    // Only a demangled name has spaces, and they affect only how it looks.
    const bool had_space = ends_in_space_ || body.starts_with(' ') || message.ends_with(',');
    if (had_space && (contains(message, "(") || contains(message, "<") || message.ends_with("void"))) message += ' ';
    message += trim(body);
    ends_in_space_ = body.ends_with(' ');
    if (held_->kind == Kind::other) held_->kind = kind_of_message(*held_);
    return true;
  }

  const std::function<void(const LogLine&)>& visit_;
  std::optional<LogLine> held_;  // It is held until the next line turns out not to continue it.
  bool ends_in_space_ = false;
  int pieces_ = 0;
  std::int64_t number_ = 0;
  std::string project_;
  std::string job_;
  std::string prefix_;      // The prefix of the last line that named its tool.
  std::string last_entry_;  // The last entry's name, without spaces.
  Kind last_kind_ = Kind::other;
};

}  // namespace

void visit_log_lines(std::string_view text, const std::function<void(const LogLine&)>& visit, const bool& is_done) {
  LineJoiner joiner(visit);
  bool is_last = false;
  for (std::int64_t number = 1; !is_last && !is_done; ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    is_last = line.size() == text.size();
    text.remove_prefix(is_last ? 0 : line.size() + 1);
    const std::string plain = plain_log_line(line);
    const std::vector<std::string_view> parts = split(plain, '\r');
    for (const std::string_view& part : parts) joiner.take(part, number, is_last && &part == &parts.back());
  }
  joiner.flush();
}

}  // namespace warpbound

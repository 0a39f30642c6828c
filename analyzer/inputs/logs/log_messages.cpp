#include "analyzer/inputs/logs/log_messages.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/inputs/logs/logged_figures.hpp"
#include "analyzer/inputs/logs/pasted_text.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

using Kind = LogLine::Kind;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kEntryWords = "Compilingentryfunction";
constexpr std::string_view kPropertiesWords = "Functionpropertiesfor";
constexpr std::string_view kStackWarningWords = "Stacksizeforentryfunction";
constexpr std::array<std::pair<std::string_view, Kind>, 5> kOpenings{{{kEntryWords, Kind::entry},
                                                                      {kPropertiesWords, Kind::properties},
                                                                      {"Used", Kind::usage},
                                                                      {"used", Kind::usage},
                                                                      {"Compiletime", Kind::compile_time}}};

// Returns what follows the message's first words, however they are spaced.
std::string_view after_words(std::string_view message, std::string_view words) {
  std::size_t at = 0;
  for (std::size_t left = words.size(); left > 0 && at < message.size(); ++at)
    left -= message[at] == ' ' || message[at] == '\t' ? 0 : 1;
  return trim(message.substr(at));
}

// The name runs to the last quote, because a demangled name may have quotes of its own.
std::string_view in_quotes(std::string_view text) {
  const std::size_t open = text.find('\'');
  if (open == kNowhere) return "";
  text.remove_prefix(open + 1);
  return trim(text.substr(0, text.rfind('\'')));
}

// Finds the quote that opens an entry's architecture.
std::size_t arch_quote(std::string_view message) { return message.rfind("'sm_"); }

// Cuts off what follows a name, such as markup or the rest of a colour code.
std::string_view bare_name(std::string_view text) {
  if (!text.starts_with("_Z") && contains(text, "("))
    return text.substr(0, std::max(text.rfind(')') + 1, text.find('(')));
  const std::size_t end = regex_search<R"(^[\w$]*)">(text).stop();
  return end == 0 || text.substr(end).starts_with("::") ? text : text.substr(0, end);
}

}  // namespace

// The level follows the tool's name as " info    : ", as " : info : " in CUDA 5, or as " k.ptx, line 7; warning : ".
// The name may have a suffix, as in ptxas.exe and Triton's ptxas-blackwell.
std::optional<MessageStart> find_message(std::string_view line) {
  const RegexMatch match = regex_search<R"((ptxas|nvlink)(?:[.-][^ ]{0,511}+||(?>.{0,504}?, line )(?>.{0,504}?; )))"
                                        R"([ \t:;]*+(info|warning|error|fatal)[ \t]*+:)">(line);
  if (!match) return std::nullopt;
  return MessageStart{match.start(), match.stop(), match[1] == "nvlink", match[2]};
}

std::optional<MessageStart> find_bare_message(std::string_view line) {
  const RegexMatch lead = regex_search<R"(^[-\t >#/*"`]*+(info[ \t]*+:|))">(line);
  const std::string_view text = trim(line.substr(lead.stop()));
  const bool is_usage =
      (text.starts_with("Used ") || (text.starts_with("used ") && !lead[1].empty())) && read_figures(text).registers;
  if (!is_usage && !text.starts_with("Compiling entry function '") && !text.starts_with("Function properties for "))
    return std::nullopt;
  return MessageStart{lead.start(1), lead.stop(),
                      text.starts_with("used ") || text.starts_with("Function properties for '")};
}

std::optional<std::size_t> find_frame(std::string_view line) {
  const RegexMatch match = regex_search<R"(\d++[ \t]*+(*SKIP)bytes stack frame)">(line);
  return match ? std::optional(match.start()) : std::nullopt;
}

LogLine::Kind kind_of_message(const LogLine& line) {
  constexpr std::size_t longest_opening = 64;
  const std::string head = without_spaces(std::string_view(line.message).substr(0, longest_opening));
  if (line.level != "info" || head.starts_with("(C") || contains(head, "PerformanceLoss")) return Kind::remark;
  for (const auto& [words, kind] : kOpenings) {
    if (head.starts_with(words)) return kind;
  }
  if (contains(head, "bytesstackframe")) return Kind::frame;
  return contains(head, "bytesgmem") ? Kind::new_file : Kind::other;
}

bool is_unfinished(const LogLine& line, std::string_view packed) {
  switch (line.kind) {
    case Kind::entry: {
      const std::size_t arch = arch_quote(packed);
      // CUDA 2 names no architecture.
      if (arch == kNowhere) return !packed.ends_with('\'') || packed.ends_with("for'") || packed.ends_with("function'");
      return packed.find('\'', arch + 1) == kNowhere;
    }
    case Kind::properties:
      return line.from_linker ? std::count(packed.begin(), packed.end(), '\'') < 2
                              : packed.size() == kPropertiesWords.size();
    case Kind::frame:
    case Kind::usage: return read_figures(packed).ending == LoggedFigures::Ending::unfinished;
    case Kind::remark:
      return kStackWarningWords.starts_with(packed) ||
             (warns_of_unbounded_stack(packed) && !contains(packed, "'cannot"));
    case Kind::other:
      return std::any_of(kOpenings.begin(), kOpenings.end(),
                         [&](const auto& opening) { return opening.first.starts_with(packed); });
    default: return false;
  }
}

std::string function_named_by(const LogLine& line) {
  const std::string_view message = line.message;
  if (line.kind == Kind::entry) return std::string(in_quotes(message.substr(0, arch_quote(message))));
  if (line.kind == Kind::properties) {
    const std::string_view name = after_words(message, kPropertiesWords);
    return std::string(name.starts_with('\'') ? in_quotes(name) : bare_name(name));
  }
  if (warns_of_unbounded_stack(without_spaces(message))) return std::string(in_quotes(message));
  if (const std::size_t at = message.find("unction '"); at != kNowhere)
    return std::string(in_quotes(message.substr(at)));
  return std::string(regex_search<" for entry ([^ ]*)">(message)[1]);
}

std::string arch_named_by(const LogLine& entry) {
  return std::string(regex_search<"^(?>.*'(?=sm_))([^']*+)'">(entry.message)[1]);
}

bool warns_of_unbounded_stack(std::string_view packed) { return packed.starts_with(kStackWarningWords); }

}  // namespace warpbound

#include "analyzer/inputs/logs/logged_figures.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <iterator>

#include "analyzer/inputs/logs/pasted_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Ending = LoggedFigures::Ending;

struct LoggedUnit {
  std::string_view words;
  std::optional<int> LoggedFigures::*figure = nullptr;
};

constexpr LoggedUnit kLoggedUnits[] = {{"registers", &LoggedFigures::registers},
                                       {"barriers", &LoggedFigures::barriers},
                                       {"bytessmem", &LoggedFigures::shared_bytes},
                                       {"bytescmem", &LoggedFigures::constant_bytes},
                                       {"bytesstackframe", &LoggedFigures::frame_bytes},
                                       {"bytescumulativestacksize", &LoggedFigures::total_stack_bytes},
                                       {"stack", &LoggedFigures::total_stack_bytes},
                                       {"bytesspillstores", &LoggedFigures::spill_store_bytes},
                                       {"bytesspillloads", &LoggedFigures::spill_load_bytes},
                                       {"byteslmem"},
                                       {"textures"},
                                       {"surfaces"},
                                       {"samplers"}};

std::string_view take_run(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

bool take_word(std::string_view& text, std::string_view word) {
  const bool found = text.starts_with(word);
  if (found) text.remove_prefix(word.size());
  return found;
}

// CUDA 3 prints sums: "48+16 bytes smem".
std::optional<int> sum_of(std::string_view digits) {
  constexpr std::int64_t most = 1 << 30;
  std::int64_t sum = 0;
  for (const std::string_view term : split(digits, '+')) {
    int value = 0;
    if (std::from_chars(term.data(), term.data() + term.size(), value).ec != std::errc() || sum + value > most)
      return std::nullopt;
    sum += value;
  }
  return static_cast<int>(sum);
}

// A unit that is not known is passed over, since new releases add some.
Ending take_other_unit(std::string_view& rest, LoggedFigures& figures) {
  const std::string_view words = take_run(rest, "abcdefghijklmnopqrstuvwxyz");
  const auto is_begun = [&](const LoggedUnit& unit) { return unit.words.starts_with(words); };
  if (std::any_of(std::begin(kLoggedUnits), std::end(kLoggedUnits), is_begun))
    return rest.empty() ? Ending::unfinished : Ending::garbled;
  figures.has_other_text = true;
  return rest.empty() || rest.starts_with(',') ? Ending::whole : Ending::garbled;
}

Ending take_item(std::string_view& rest, LoggedFigures& figures) {
  for (const std::string_view verb : {"Used", "used"}) {
    if (verb.starts_with(rest)) return Ending::unfinished;
    take_word(rest, verb);
  }
  // ptxas subtracts spills that went to shared memory, so a figure may be negative. It is then left unknown.
  const bool is_negative = take_word(rest, "-");
  const std::string_view digits = take_run(rest, "0123456789+");
  if (digits.empty()) return rest.empty() ? Ending::unfinished : Ending::garbled;
  const auto* unit = std::find_if(std::begin(kLoggedUnits), std::end(kLoggedUnits),
                                  [&](const LoggedUnit& each) { return take_word(rest, each.words); });
  if (unit == std::end(kLoggedUnits)) return take_other_unit(rest, figures);
  const std::optional<int> amount = sum_of(digits);
  if (!amount) figures.absurd = digits.substr(0, 40);
  if (unit->figure != nullptr && !is_negative) figures.*unit->figure = amount;
  const bool is_first_of_frame = unit->figure == &LoggedFigures::frame_bytes;
  if (rest.empty() && (is_first_of_frame || unit->figure == &LoggedFigures::spill_store_bytes))
    return Ending::unfinished;
  if (unit->figure != &LoggedFigures::constant_bytes) return Ending::whole;
  take_run(rest, "[0123456789");
  return take_word(rest, "]") || !rest.empty() ? Ending::whole : Ending::unfinished;
}

Ending take_tail(std::string_view rest, LoggedFigures& figures) {
  constexpr std::string_view target = "(target:";
  if (rest.empty()) return Ending::whole;
  if (target.starts_with(rest)) return Ending::unfinished;
  if (take_word(rest, target)) {
    const std::string_view arch = take_run(rest, "sm_0123456789af");
    if (!take_word(rest, ")")) return rest.empty() ? Ending::unfinished : Ending::garbled;
    figures.target = arch;
  }
  figures.has_other_text |= !rest.empty();
  const bool hides_figures = rest.starts_with("...") || contains(rest, "bytessmem") || contains(rest, "bytescumul");
  return hides_figures ? Ending::garbled : Ending::whole;
}

}  // namespace

LoggedFigures read_figures(std::string_view message) {
  std::string packed = without_spaces(message);
  // These are Markdown's marks of emphasis.
  std::erase_if(packed, [](char letter) { return letter == '*' || letter == '`'; });
  std::string_view rest = packed;
  LoggedFigures figures;
  do {
    figures.ending = take_item(rest, figures);
  } while (figures.ending == Ending::whole && take_word(rest, ","));
  if (figures.ending == Ending::whole) figures.ending = take_tail(rest, figures);
  return figures;
}

}  // namespace warpbound

#include "analyzer/inputs/text/records.hpp"

#include <algorithm>
#include <array>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

std::vector<std::string> take_csv_record(std::string_view& text, char separator) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' && quoted && text.substr(at + 1).starts_with('"')) {
      fields.back() += text[++at];
    } else if (letter == '"' && (quoted || trim(fields.back()).empty())) {
      quoted = !quoted;
    } else if (!quoted && letter == separator) {
      fields.emplace_back();
    } else if (!quoted && (letter == '\n' || letter == '\r')) {
      break;
    } else {
      fields.back() += letter;
    }
  }
  if (quoted) throw InputError("a quoted field never ends: the file is cut short");
  text.remove_prefix(std::min(text.size(), at + (text.substr(at).starts_with("\r\n") ? 2 : 1)));
  for (std::string& field : fields) {
    if (trim(field).size() != field.size()) field = std::string(trim(field));
  }
  return fields;
}

std::string_view take_text_line(std::string_view& text) {
  // The search goes in steps, or a file with only one kind of line end would be searched whole for each line.
  constexpr std::size_t step = 256;
  std::string_view line;
  for (std::size_t searched = 0; line.size() == searched; searched += step) {
    const std::string_view part = text.substr(searched, step);
    line = text.substr(0, searched + std::min({part.find('\n'), part.find('\r'), part.size()}));
  }
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

bool is_placeholder(std::string_view cell) {
  static constexpr std::array<std::string_view, 13> words{"none", "null", "(null)", "nil", "nan",    "na",    "n/a",
                                                          "#n/a", "<na>", "-",      "--",  "\u2013", "\u2014"};
  constexpr std::size_t longest = 6;
  return cell.size() <= longest && std::ranges::find(words, lowercase(cell)) != words.end();
}

}  // namespace warpbound

#include "analyzer/inputs/text/locale_numbers.hpp"

#include <algorithm>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

// Removes the marks that can only be thousands separators. Text that is not a number gives "".
std::string digits_and_marks(std::string_view cell) {
  std::string text(trim(cell));
  const auto is_plain = [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.' || letter == ','; };
  if (std::all_of(text.begin(), text.end(), is_plain)) return text;
  for (const std::string_view mark : {" ", "'", "\u00a0", "\u202f", "\u2019", "\xa0"})
    text = replace_all(text, mark, "");
  return text.find_first_not_of("0123456789.,+-eE") == std::string::npos ? text : "";
}

// Returns the decimal mark that the number implies: 0 if it has none, and '?' if it reads both ways, as 1,024 does.
char implied_decimal_mark(std::string_view text) {
  const auto found =
      std::find_if(text.rbegin(), text.rend(), [](char letter) { return letter == '.' || letter == ','; });
  if (found == text.rend()) return 0;
  const std::size_t last = text.rend() - found - 1;
  const char mark = text[last];
  const char other = mark == '.' ? ',' : '.';
  if (text.find(mark) != last) return other;
  const bool could_group = text.size() - last == 4 && last >= 1 && last <= 3 && text[0] != '0' &&
                           text.find_first_of("eE") == std::string_view::npos &&
                           text.find(other) == std::string_view::npos;
  return could_group ? '?' : mark;
}

}  // namespace

void LocaleNumbers::learn_from_whole(std::string_view cell) {
  if (implied_decimal_mark(digits_and_marks(cell)) == '?') groups_with_points_ = contains(cell, ".");
}

void LocaleNumbers::learn_from(std::string_view cell) {
  const std::string text = digits_and_marks(cell);
  const char mark = implied_decimal_mark(text);
  constexpr std::size_t point_and_six_digits = 7;
  if (mark == '.' && !contains(text, ",") && text.size() - text.find('.') == point_and_six_digits) {
    has_six_digits_ = true;
    keeps_last_zeros_ = keeps_last_zeros_ || text.ends_with('0');
    return;
  }
  has_decimal_points_ = has_decimal_points_ || mark == '.';
  has_decimal_commas_ = has_decimal_commas_ || mark == ',';
}

std::optional<double> LocaleNumbers::read(std::string_view cell) const {
  std::string text = digits_and_marks(cell);
  char mark = implied_decimal_mark(text);
  if (mark == '?' && has_decimal_points_ && has_decimal_commas_) {
    throw InputError(concat("'", cell,
                            "' could be a fraction or thousands, because the file mixes decimal points and "
                            "commas. Export it again, and do not save it from a spreadsheet"));
  }
  if (mark == '?' && has_six_digits_ && !keeps_last_zeros_ && !groups_with_points_ && !has_decimal_commas_) mark = '.';
  // With nothing to go by, three digits are a group: Nsight Compute prints fractions with two or six.
  if (mark == '?') mark = has_decimal_points_ ? '.' : has_decimal_commas_ ? ',' : contains(text, ",") ? '.' : ',';
  std::erase(text, mark == ',' ? '.' : ',');
  std::replace(text.begin(), text.end(), ',', '.');
  return plain_number(text);
}

}  // namespace warpbound

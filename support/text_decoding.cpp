#include "support/text_decoding.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <locale>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

// The C++ runtime's converter is linked in, whereas iconv loads modules that small container images leave out.
template <class Unit>
struct Converter : std::codecvt<Unit, char8_t, std::mbstate_t> {};

template <class Unit>
std::string to_utf8(std::string bytes, std::endian order) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (std::size_t at = 0; order != std::endian::native && at < units.size(); ++at)
    std::reverse(&bytes[at * sizeof(Unit)], &bytes[(at + 1) * sizeof(Unit)]);
  std::memcpy(units.data(), bytes.data(), units.size() * sizeof(Unit));
  // The converter would let a surrogate pass in UTF-32.
  const auto is_stray = [](Unit unit) { return sizeof(Unit) == 4 && unit >= 0xD800 && unit <= 0xDFFF; };
  const Unit *first = units.data(), *last = std::find_if(first, first + units.size(), is_stray), *unread = first;
  std::u8string text(units.size() * (sizeof(Unit) == 2 ? 3 : 4), 0);
  char8_t* end = text.data();
  std::mbstate_t state{};
  Converter<Unit>().out(state, first, last, unread, text.data(), text.data() + text.size(), end);
  if (const std::size_t read = (unread - first) * sizeof(Unit); read < bytes.size())
    throw InputError(concat("broken UTF-", 8 * sizeof(Unit), " at byte ", read));
  return {text.data(), end};
}

// A byte order mark names the encoding. So do the zero bytes of the first ASCII characters (RFC 4627, section 3).
std::string as_utf8(std::string bytes) {
  using enum std::endian;
  if (regex_matches<R"(^(\xff\xfe|[^\0]\0)\0\0)">(bytes)) return to_utf8<char32_t>(std::move(bytes), little);
  if (regex_matches<R"(^\0\0(\xfe\xff|\0[^\0]))">(bytes)) return to_utf8<char32_t>(std::move(bytes), big);
  if (regex_matches<R"(^(\xff\xfe|([^\0]\0){2}))">(bytes)) return to_utf8<char16_t>(std::move(bytes), little);
  if (regex_matches<R"(^(\xfe\xff|(\0[^\0]){2}))">(bytes)) return to_utf8<char16_t>(std::move(bytes), big);
  return bytes;
}

}  // namespace

std::string decode_text(std::string bytes) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  std::string text = as_utf8(std::move(bytes));
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace warpbound

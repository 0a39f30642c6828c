#include "support/text_decoding.hpp"

#include <iconv.h>

#include <cstdint>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

// A byte order mark names the encoding. So do the zero bytes of the first ASCII characters (RFC 4627, section 3).
std::string encoding_of(std::string_view bytes) {
  if (regex_matches<R"(^(\xff\xfe|[^\0]\0)\0\0)">(bytes)) return "UTF-32LE";
  if (regex_matches<R"(^\0\0(\xfe\xff|\0[^\0]))">(bytes)) return "UTF-32BE";
  if (regex_matches<R"(^(\xff\xfe|([^\0]\0){2}))">(bytes)) return "UTF-16LE";
  return regex_matches<R"(^(\xfe\xff|(\0[^\0]){2}))">(bytes) ? "UTF-16BE" : "UTF-8";
}

std::string to_utf8(std::string bytes, const std::string& encoding) {
  std::string text(bytes.size() / 2 * 3, '\0');  // Two bytes become three at most.
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw MachineError("the C library cannot read " + encoding);
  char *from = bytes.data(), *to = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) throw InputError(concat("broken ", encoding.substr(0, 6), " at byte ", bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string decode_text(std::string bytes) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (const std::string encoding = encoding_of(bytes); encoding != "UTF-8") bytes = to_utf8(std::move(bytes), encoding);
  if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
  return bytes;
}

}  // namespace warpbound

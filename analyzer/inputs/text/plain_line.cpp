#include "analyzer/inputs/text/plain_line.hpp"

#include "support/regex.hpp"

namespace warpbound {
namespace {

// A match is replaced by the text in its (*:TEXT), or deleted if it has none.
constexpr char kNoise[] =
    // This lets PCRE2 skip all other bytes quickly.
    R"((?=[\e\0&\x80-\xff])(?:)"
    // These are a terminal's escape sequences, and invisible characters.
    R"(\e(?:\[[\d;:?]*+|\][^\a\\]*+|\()?.?|\0)"
    "|\u200b|\ufeff|\u00ad"
    // The first of these spaces is a no-break space that was encoded twice.
    "|(?:\u00c2\u00a0|\u00a0|\u2002|\u2003|\u2007|\u2009|\u202f|\u3000|&nbsp;)(*: )"
    "|(?:\u2018|\u2019|&#39;|&#x27;)(*:')|&gt;(*:>)|&lt;(*:<)"
    // These are the space and quotes of Windows-1252. After ASCII or a replacement, they cannot be part of UTF-8.
    R"(|(?:\G|(?<![\x80-\xff]))(?:\xa0(*: )|[\x91\x92](*:'))))";

}  // namespace

std::string plain_line(std::string_view line) {
  std::string plain = regex_replace<kNoise>(line, "$*MARK");
  // GitHub, Azure and Docker begin each line with a time, as in "2025-03-04T10:20:30.1234567Z ".
  if (plain.size() > 10 && plain[10] == 'T')
    plain.erase(0, regex_search<R"(^[-\d:.]{10}T[-\dT:.]*+Z )">(plain)[0].size());
  return plain;
}

}  // namespace warpbound

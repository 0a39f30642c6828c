#pragma once

#include "support/json_codec.hpp"

namespace warpbound {

// Takes "format" and "version", and refuses another format or a newer version. A file may leave both out.
inline void read_heading(Decoder& decoder, std::string_view expected_format, int newest_version) {
  std::string format(expected_format);
  int version = 1;
  decoder("format", format);
  decoder("version", version);
  if (lowercase(trim(format)) != expected_format)
    throw InputError(concat("its format is '", format, "', not '", expected_format, "'"));
  if (version > newest_version) {
    throw InputError(concat("it has format version ", version, " and this warpbound reads up to version ",
                            newest_version, ": it needs a newer warpbound"));
  }
  if (version < 1) throw InputError(concat("there is no format version ", version));
}

}  // namespace warpbound

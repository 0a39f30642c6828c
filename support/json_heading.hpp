#pragma once

#include "support/json_codec.hpp"

namespace warpbound {

// Takes "format" and "version", and refuses another format or a newer version. A file may leave both out.
inline void read_heading(Decoder& decoder, std::string_view expected_format, int newest_version) {
  if (const Json* json = decoder.take("format")) {
    blaming(*json, [&] {
      const std::string format = scalar_text(*json);
      if (lowercase(trim(format)) != expected_format)
        throw InputError(concat("its format is '", format, "', not '", expected_format, "'"));
    });
  }
  if (const Json* json = decoder.take("version")) {
    blaming(*json, [&] {
      const int version = decoded<int>(*json);
      if (version < 1) throw InputError(concat("there is no format version ", version));
      if (version > newest_version) {
        throw InputError(concat("it has format version ", version, " and this warpbound reads up to version ",
                                newest_version, ": it needs a newer warpbound"));
      }
    });
  }
}

}  // namespace warpbound

#include "analyzer/inputs/binary/unassembled_code.hpp"

#include "analyzer/inputs/binary/cubin_batch.hpp"
#include "analyzer/inputs/binary/inflater.hpp"
#include "models/base/demangle.hpp"
#include "models/base/number_text.hpp"
#include "support/regex.hpp"

namespace warpbound {

std::optional<std::string> first_ptx_kernel(std::string_view ptx) {
  const RegexMatch entry = regex_search<R"(\.entry\s++(?!$)([^({\s]*))">(ptx);
  return entry ? std::optional<std::string>(entry[1]) : std::nullopt;
}

std::optional<std::string> unassembled_code_in(const DeviceCode& code) {
  const std::string_view holds = code.cubins.empty() ? "it holds " : "it also holds ";
  if (code.lto_only_fatbins > 0) return concat(holds, "LTO code, which has no registers until it is linked");
  Inflater inflater;
  std::uint64_t inflated = 0;
  for (const CubinImage& image : code.lone_ptx) {
    inflated += image.inflated_size;
    if (inflated > kMostInflatedBytes) return concat(holds, "more PTX than is searched for kernels");
    // A source with host code alone leaves PTX too.
    if (const auto kernel = first_ptx_kernel(inflater.inflate(image).bytes())) {
      return concat(holds, plural(std::ssize(code.lone_ptx), "fatbin"), " with only PTX, whose kernels, such as ",
                    short_name(demangle(*kernel), 60), ", have no registers until the driver compiles them");
    }
  }
  return std::nullopt;
}

}  // namespace warpbound

#include "models/base/numba_names.hpp"

#include <algorithm>
#include <string_view>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kAbiTag = "[abi:";

bool has_serial_tag(std::string_view name) {
  const std::size_t tag = name.find("[abi:v");
  return tag != std::string_view::npos && name.find_first_of("0123456789", tag) == tag + kAbiTag.size() + 1;
}

// Older versions of Numba put the serial number after the name and a dollar sign, escaped as $24 or _24.
void erase_serial_number(std::string& name, std::string_view mark) {
  const std::size_t end = std::min(name.size(), name.find_first_of("[("));
  const std::size_t at = name.rfind(mark, end);
  if (at != std::string::npos && at + mark.size() < end &&
      std::min(name.size(), name.find_first_not_of("0123456789", at + 1)) == end)
    name.erase(at, end - at);
}

}  // namespace

std::string without_numba_marks(std::string name) {
  if (!name.starts_with("cudapy::") && !name.starts_with("__main__::") && !has_serial_tag(name)) return name;
  if (!has_serial_tag(name))
    erase_serial_number(name, contains(name, kAbiTag) && !contains(name, "$24") ? "_24" : "$24");
  // A profiler may have clipped the name within a tag.
  if (const std::size_t tags = name.find(kAbiTag); tags != std::string::npos) {
    std::size_t end = tags;
    while (name.compare(end, kAbiTag.size(), kAbiTag) == 0) end = std::min(name.size() - 1, name.find(']', end)) + 1;
    name.erase(tags, end - tags);
  }
  for (const std::string_view scope : {"cudapy::", "__main__::"})
    name.erase(0, name.starts_with(scope) ? scope.size() : 0);
  for (const std::string_view locals : {"$3clocals$3e::", "_3clocals_3e::"})
    name = replace_all(std::move(name), locals, "");
  return name;
}

}  // namespace warpbound

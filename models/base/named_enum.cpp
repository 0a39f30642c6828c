#include "models/base/named_enum.hpp"

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

std::vector<std::string> split_enumerators(std::string_view spelling) {
  std::vector<std::string> names;
  for (const std::string_view name : split(spelling, ',')) names.emplace_back(trim(name));
  return names;
}

std::size_t choose(std::string_view name, const std::vector<std::string>& names, std::string_view what) {
  const std::string wanted = lowercase(trim(name));
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == wanted) return index;
  }
  throw InputError(concat("unknown ", what, " '", name, "'", suggestion(wanted, names)));
}

}  // namespace warpbound

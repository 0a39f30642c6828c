#pragma once

#include <filesystem>
#include <type_traits>

#include "support/files.hpp"
#include "support/json_text.hpp"

namespace warpbound {

// Parses the file and returns what `read` makes of it. Errors name the file, and the line if one is to blame.
template <class Read>
auto read_json_file(const std::filesystem::path& path, Read read) {
  std::invoke_result_t<Read, const Json&> result;
  with_context(path, [&] { read_json(read_text(path), [&](const Json& document) { result = read(document); }); });
  return result;
}

}  // namespace warpbound

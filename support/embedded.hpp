#pragma once

#include <span>
#include <string_view>

namespace warpbound {

// A file of the source tree, compiled in by warpbound_embed() in cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

}  // namespace warpbound

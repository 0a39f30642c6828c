#pragma once

#include <optional>
#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"

namespace warpbound {

struct ArchiveMember {
  std::string_view name;
  std::optional<ByteView> contents;  // unset in a thin archive, where the name is a path
};

bool is_archive(std::string_view bytes);

// A static library in the GNU, BSD or Microsoft form, without its index.
std::vector<ArchiveMember> read_archive(ByteView file);

}  // namespace warpbound

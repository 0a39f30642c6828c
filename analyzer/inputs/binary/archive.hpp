#pragma once

#include <optional>
#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"

namespace warpbound {

struct ArchiveMember {
  std::string_view name;
  std::optional<ByteView> contents;  // Unset in a thin archive, where the name is a path.
};

bool is_archive(std::string_view bytes);

// Lists the members of a static library in the GNU, BSD or Microsoft form, without its symbol index.
std::vector<ArchiveMember> read_archive(ByteView file);

}  // namespace warpbound

#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "analyzer/launch/files/launch_entry.hpp"

namespace warpbound {

struct ElementType {
  ValueType type;
  int lanes = 1;  // 4 for float4
};

// Looks up a type's name in C, or one that only arguments have, such as "uint".
std::optional<ElementType> element_type_named(const std::string& name);
// The name that an argument gives it.
std::string_view c_name(ValueType type);

// NAME=ARGUMENT
Symbol parse_symbol(std::string_view text, const std::filesystem::path& folder);

// "int=4096", "float[1M]:random", "null", or a structure: "{int=3, float[64]:zeros}". A file fill's path is relative
// to `folder`.
Argument parse_argument(std::string_view text, const std::filesystem::path& folder);

// A member that reads "align=16" raises the structure's alignment instead of being a member.
Argument make_structure(std::vector<Argument> members);

}  // namespace warpbound

#pragma once

#include <string>
#include <string_view>

namespace warpbound {

enum class TextKind { other, ptx, cuda_source, compiler_log };

// A log may quote source code, and source code may quote a log in a comment; how the text begins settles it.
TextKind kind_of_text(std::string_view text);

bool is_ptx(std::string_view text);
// Whether it begins like an object or a list of objects, comments aside.
bool begins_like_json(std::string_view text);

// The sm_90 of ".target sm_90"; empty where there is none.
std::string ptx_target(std::string_view text);

}  // namespace warpbound

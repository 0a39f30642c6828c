#pragma once

#include <string>
#include <string_view>

namespace warpbound {

// Signs of what a text is. Several may hold at once; the table in readers.cpp weighs them.
bool is_ptx(std::string_view text);
bool begins_like_source(std::string_view text);
bool has_log_line(std::string_view text);

// Whether it begins like an object or a list of objects, comments aside.
bool begins_like_json(std::string_view text);
bool is_json(std::string_view text);

// The sm_90 of ".target sm_90"; empty where there is none.
std::string ptx_target(std::string_view text);

}  // namespace warpbound

#pragma once

#include <string>
#include <string_view>

namespace warpbound {

// These test for signs of a text's kind. Several may hold at once; the table in readers.cpp decides.
bool is_ptx(std::string_view text);
bool begins_like_source(std::string_view text);
bool has_log_line(std::string_view text);

// Says whether the text begins like an object or a list of objects, after any comments.
bool begins_like_json(std::string_view text);
bool is_json(std::string_view text);

// Returns the sm_90 of ".target sm_90", or "" if there is none.
std::string ptx_target(std::string_view text);

}  // namespace warpbound

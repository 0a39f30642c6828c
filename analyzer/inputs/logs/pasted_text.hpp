#pragma once

#include <optional>
#include <string>
#include <string_view>

// These undo what terminals, build tools, CI and web pages do to a compiler's lines.
namespace warpbound {

// Works like plain_line(), and also turns an escaped or HTML line end into '\r'.
std::string plain_log_line(std::string_view line);

std::string without_spaces(std::string_view text);

// Finds MSBuild's "2>" or "2:5>", or Docker's "#12". Such a tag holds until another appears.
std::optional<std::string_view> project_of(std::string_view line);

// Finds Docker Compose's "name |" or Jenkins' "[name]" in the prefix of a message.
std::optional<std::string_view> job_of(std::string_view prefix);

// Removes a beginning like `prefix`, whose numbers may differ. A line without one is returned whole.
std::string_view without_prefix(std::string_view line, std::string_view prefix);

}  // namespace warpbound

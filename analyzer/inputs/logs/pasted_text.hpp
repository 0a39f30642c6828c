#pragma once

#include <optional>
#include <string>
#include <string_view>

// What terminals, build tools, CI and web pages do to a compiler's lines.
namespace warpbound {

// As plain_line(), and a line end that was escaped or marked up becomes '\r'.
std::string plain_log_line(std::string_view line);

std::string without_spaces(std::string_view text);

// MSBuild's "2>" or "2:5>", or Docker's "#12". It holds until another is named.
std::optional<std::string_view> project_of(std::string_view line);

// Docker Compose's "name |" or Jenkins' "[name]" within what stands before a message.
std::optional<std::string_view> job_of(std::string_view prefix);

// The line without a beginning like `prefix`, whose numbers may differ; all of it where it has none.
std::string_view without_prefix(std::string_view line, std::string_view prefix);

}  // namespace warpbound

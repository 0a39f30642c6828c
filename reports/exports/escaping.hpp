#pragma once

#include <string>
#include <string_view>

// Names and paths come from other people's files. Each function keeps them plain text in one format.
namespace warpbound {

// Makes valid UTF-8 on one line, with control characters as visible escapes. The other functions start from this.
std::string clean_text(std::string_view text);

// Returns a hash that is the same in every build and on every machine.
std::string fingerprint(std::string_view text);

// Returns clean text of at most `most_bytes`. Text that is cut ends in the fingerprint of the whole, to stay distinct.
std::string fitted_text(std::string_view text, std::size_t most_bytes);

std::string xml_text(std::string_view text);
std::string markdown_text(std::string_view text);
std::string markdown_code(std::string_view text);  // This is for a table's cell.
std::string csv_text(std::string_view text);
std::string metric_label_text(std::string_view text);
std::string uri_path_text(std::string_view path);

}  // namespace warpbound

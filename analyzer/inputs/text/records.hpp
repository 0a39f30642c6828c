#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpbound {

// Removes the first record from `text`, and returns its fields. Quoted fields may span lines.
std::vector<std::string> take_csv_record(std::string_view& text, char separator);

// Removes the first line from `text`, and returns it without its end, which may be LF, CRLF or CR.
std::string_view take_text_line(std::string_view& text);

// Says whether a cell holds some program's word for "no value", such as None or #N/A.
bool is_placeholder(std::string_view cell);

}  // namespace warpbound

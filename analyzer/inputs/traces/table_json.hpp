#pragma once

#include <string>
#include <string_view>

// These read the output of `nsys stats --format json`, which is a list with an object for each row.
namespace warpbound {

bool is_json_table(std::string_view text);

std::string json_table_as_csv(std::string_view text);

}  // namespace warpbound

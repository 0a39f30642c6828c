#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/base/arithmetic.hpp"

// These write numbers for sentences, with three significant digits and a unit.
namespace warpbound {

std::string number_text(double value);  // 0.125, 44.1, 1,120
std::string fixed_text(double value, int decimals);
std::string count_text(std::int64_t value);  // 232,448
std::string percent_text(double fraction);
std::string bytes_text(double bytes);  // 5.06 KiB
std::string time_text(double microseconds);
std::string rate_text(double billions_per_s, std::string_view unit);  // ("B") 2.43 TB/s
std::string speedup_text(double factor);                              // 1.25x
std::string size_label(const Dim3& size);                             // 32x8
std::string plural(std::int64_t count, std::string_view noun);        // 3 blocks
std::string ordinal_text(int place);                                  // fifth, 13th

}  // namespace warpbound

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/base/arithmetic.hpp"

// Numbers as people type them. Each function throws an InputError that quotes the text.
namespace warpbound {

// Plain or with an exponent, and nothing else. Unset instead of throwing.
std::optional<double> plain_number(std::string_view text);

// At least 0. K, M, G and T (also KB, KiB) are powers of 1,024.
double parse_size(std::string_view text);

// At least 0. K, M, G and T are powers of 1,000.
double parse_quantity(std::string_view text);

// The same for what has its unit in its name, which refuses such as 1150M megahertz and 1.5m microseconds.
double parse_measure(std::string_view text);
// A whole size within the bounds.
std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most);
int parse_int(std::string_view text, int least, int most);

// 256, 32,8 or 32x8x1.
Dim3 parse_dim3(std::string_view text);

// Counts and ranges, separated by commas: FIRST:LAST doubles, FIRST:LAST:STEP adds.
std::vector<std::int64_t> parse_counts(std::string_view text, std::int64_t least, std::int64_t most);

bool parse_switch(std::string_view text);

}  // namespace warpbound

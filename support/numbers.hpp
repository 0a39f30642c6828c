#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/base/arithmetic.hpp"

// These parse numbers as people type them. Each throws an InputError that quotes the text.
namespace warpbound {

// Takes a decimal number with an optional exponent. For any other text, it returns nothing instead of throwing.
std::optional<double> plain_number(std::string_view text);

// Refuses negative numbers. K, M, G and T (also KB, KiB) are powers of 1,024.
double parse_size(std::string_view text);

// Refuses negative numbers. K, M, G and T are powers of 1,000.
double parse_quantity(std::string_view text);

// Parses a quantity whose flag fixes its unit. It refuses likely slips, such as 1150M megahertz and 1.5m microseconds.
double parse_measure(std::string_view text);
// Parses a size that must be whole and within the bounds.
std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most);
int parse_int(std::string_view text, int least, int most);

// Takes 256, 32,8 or 32x8x1.
Dim3 parse_dim3(std::string_view text);

// Takes counts and ranges, separated by commas. FIRST:LAST doubles at each step, and FIRST:LAST:STEP adds STEP.
std::vector<std::int64_t> parse_counts(std::string_view text, std::int64_t least, std::int64_t most);

bool parse_switch(std::string_view text);

}  // namespace warpbound

#pragma once

#include <filesystem>

#include "analyzer/inputs/device_code.hpp"

namespace warpbound {

// Archives within archives. Real ones have none.
constexpr int kDeepestNesting = 8;

// Whether it begins like a cubin, a fatbin, an object, a library or an executable.
bool is_binary(std::string_view bytes);

// The same of a regular file, from its first bytes. Whether it does hold a kernel shows only when it is read.
bool is_binary_with_kernels(const std::filesystem::path& path);

// Finds the cubins without inflating them. Bytes of an unknown format are searched for fatbins.
DeviceCode find_device_code(ByteView file);

// For a binary without kernels: "it holds only PTX, ...".
std::string why_no_kernel(const DeviceCode& code);

}  // namespace warpbound

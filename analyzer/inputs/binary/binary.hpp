#pragma once

#include "analyzer/inputs/binary/device_code.hpp"

namespace warpbound {

// This limits the nesting of archives. Real ones have none.
constexpr int kDeepestArchive = 8;

// Says whether the bytes begin like a cubin, a fatbin, an object, a library or an executable.
bool is_binary(std::string_view bytes);

// Finds the cubins without inflating them. Bytes of an unknown format are searched for fatbins.
DeviceCode find_device_code(ByteView file);

// Explains why a binary has no kernels: "it holds only PTX, ...".
std::string why_no_kernel(const DeviceCode& code);

}  // namespace warpbound

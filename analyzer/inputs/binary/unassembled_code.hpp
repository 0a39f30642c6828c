#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/inputs/binary/device_code.hpp"

// These find kernels that a file holds only as PTX or LTO code, and which therefore have no registers yet.
namespace warpbound {

// The result is unset if the PTX defines no kernel.
std::optional<std::string> first_ptx_kernel(std::string_view ptx);

// Describes such code for the user. The result is unset if the file holds none.
std::optional<std::string> unassembled_code_in(const DeviceCode& code);

}  // namespace warpbound

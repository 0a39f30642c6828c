#pragma once

#include <optional>
#include <string_view>

namespace warpbound {

// Bounds the work of demangling a symbol, in time that is linear in its length. Back-references can double that work
// every ten bytes, and the C++ runtime's demangler cannot be stopped. A limit on its output would not do, because it
// searches a pack expansion before it prints any of it. The result is unset for a symbol outside the part of the
// Itanium ABI's grammar that kernels use.
std::optional<double> expanded_size(std::string_view symbol);

}  // namespace warpbound

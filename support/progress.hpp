#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace warpbound {

// This is called before each step of long work.
using Progress = std::function<void(std::size_t done, std::size_t total, const std::string& step)>;

}  // namespace warpbound

#pragma once

#include "models/data/launch.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// Each keeps what `only` names, or everything if that is empty. A name that fits nothing is an error.
void select_launches(std::vector<Launch>& launches, const std::vector<std::string>& only);
void select_kernels(std::vector<KernelReport>& kernels, const std::vector<std::string>& only);

}  // namespace warpbound

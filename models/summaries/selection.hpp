#pragma once

#include <set>

#include "models/data/report.hpp"

namespace warpbound {

// The places of the launches that `only` names, before they have run. A name that fits nothing is an error.
std::set<std::size_t> launches_named(std::vector<Observation> launches, const std::vector<std::string>& only);

// Keeps what `only` names, or everything if that is empty. A name that fits nothing is an error.
void select_kernels(std::vector<KernelReport>& kernels, const std::vector<std::string>& only);

}  // namespace warpbound

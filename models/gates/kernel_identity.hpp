#pragma once

#include <string>

#include "models/data/observation.hpp"

// What stays the same about a kernel from one build to the next.
namespace warpbound {

// Demangled where possible, and without the hashes of the build folder that nvcc puts into internal names.
std::string stable_name(const Observation& observation);

// The stable name, the architecture and a sweep point's values. Several kernels may share it.
std::string base_key(const Observation& observation);

// Tells apart kernels of one name from different files: the file's name, without its folder. May be empty.
std::string file_tag(const Observation& observation);

// A launch's own name where it has one, else the kernel's, shortened.
std::string kernel_label(const Observation& observation, std::size_t width = 60);

}  // namespace warpbound

#pragma once

#include <string>

#include "models/observation.hpp"

// What stays the same about a kernel from one build to the next.
namespace warpbound {

// Demangled where possible, and without the hashes of the build folder that nvcc puts into internal names.
std::string stable_name(const Observation& observation);

// The stable name, the architecture and a sweep point's values. Several kernels may share it.
std::string base_key(const Observation& observation);

// Tells apart kernels of one name from different files: the file's name, without its folder. May be empty.
std::string file_tag(const Observation& observation);

}  // namespace warpbound

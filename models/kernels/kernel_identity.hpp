#pragma once

#include <string>

#include "models/data/report.hpp"

// These functions identify a kernel from one build to the next.
namespace warpbound {

// Returns the name, demangled where possible, without the hashes of the build folder that nvcc puts into internal
// names.
std::string stable_name(const Naming& kernel);

// The spelling is normalised, because tools differ in it. The parameters are left out, because a build may add one.
std::string name_without_signature(const Naming& kernel);

// Returns the same without the template arguments.
std::string template_name(const Naming& kernel);

// Returns the "(float*, int)" of a signature, or "" where the name has none.
std::string parameter_list(std::string_view name);

// Joins the stable name, the architecture and a sweep point's values. Several kernels may share the result.
std::string base_key(const Observation& observation);

// Returns the file's name without its folder, to tell apart kernels of one name. It may be empty.
std::string file_tag(const Naming& kernel);

// The widths that tables give to names lie between these.
constexpr std::size_t kNarrowestLabel = 40;
constexpr std::size_t kWidestLabel = 70;

// Shortens the launch's own name, or else the kernel's, and adds what tells it from similar names.
std::string kernel_label(const Naming& kernel, std::size_t width = 60);

// Returns the label with all that the key adds: "scale<float> (sm_90 #2)".
std::string distinct_label(const KernelReport& kernel);

// Returns the same for a kernel of which only the key is known.
std::string label_of_key(std::string_view key);

// Returns 3 for a key that ends in #3, and 1 for the first of its name.
int key_number(const KernelReport& kernel);

}  // namespace warpbound

#pragma once

#include <string>

#include "models/data/report.hpp"

// What stays the same about a kernel from one build to the next.
namespace warpbound {

// Demangled where possible, and without the hashes of the build folder that nvcc puts into internal names.
std::string stable_name(const Naming& kernel);

// In one spelling, since tools spell a template's arguments differently, and a parameter may have been added.
std::string name_without_signature(const Naming& kernel);

// The same without the template's arguments.
std::string template_name(const Naming& kernel);

// "(float*, int)" of a signature; empty where the name has none.
std::string parameter_list(std::string_view name);

// The stable name, the architecture and a sweep point's values. Several kernels may share it.
std::string base_key(const Observation& observation);

// Tells apart kernels of one name from different files: the file's name, without its folder. May be empty.
std::string file_tag(const Naming& kernel);

// The widths that tables give to names lie between these.
constexpr std::size_t kNarrowestLabel = 40;
constexpr std::size_t kWidestLabel = 70;

// A launch's own name where it has one, else the kernel's, shortened; then what tells it from names that look alike.
std::string kernel_label(const Naming& kernel, std::size_t width = 60);

// The label with all that its key adds: "scale<float> (sm_90 #2)".
std::string distinct_label(const KernelReport& kernel);

// The same for a kernel of which only the key is left.
std::string label_of_key(std::string_view key);

// 3 for a key that ends in #3, and 1 for the first of its name.
int key_number(const KernelReport& kernel);

}  // namespace warpbound

#pragma once

#include <string>
#include <string_view>

namespace warpbound {

// The name itself where it is not a mangled one.
std::string demangle(const std::string& name);

// Without return type and parameters: "void ns::scale<float>(float*, int)" gives "ns::scale<float>".
std::string function_name(std::string_view demangled);

// "ns::scale<float>" gives "ns::scale".
std::string_view without_template_arguments(std::string_view name);

// "ns::scale<ns::pair>" gives "scale<ns::pair>".
std::string_view without_namespaces(std::string_view name);

// What a person needs to recognise a kernel, in at most `width` bytes: namespaces and plumbing arguments go first.
std::string short_name(std::string_view demangled, std::size_t width);

}  // namespace warpbound

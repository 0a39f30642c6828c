#pragma once

#include <string>
#include <string_view>

namespace warpbound {

bool in_identifier(char letter);

// Returns the name unchanged if it is not mangled, or if it would grow far beyond any real kernel's.
std::string demangle(const std::string& name);

// Removes them from the template arguments and parameters too.
std::string without_anonymous_namespaces(std::string_view name);

// "enable_if<true, void>::type scale<float>(float*)" gives "scale<float>(float*)". Anonymous namespaces go too.
std::string without_return_type(std::string_view demangled);

// Removes the return type and parameters: "void ns::scale<float>(float*, int)" gives "ns::scale<float>".
std::string function_name(std::string_view demangled);

// "ns::scale<float>" gives "ns::scale".
std::string_view without_template_arguments(std::string_view name);

// "ns::scale<ns::pair>" gives "scale<ns::pair>".
std::string_view without_namespaces(std::string_view name);

// "void ns::each<4, ns::Add<float>, int>(int)" gives "each<Add, float>".
std::string telling_name(std::string_view demangled);

// Shortens a name to `width` bytes so that it stays recognisable. Namespaces and boilerplate arguments go first.
std::string short_name(std::string_view demangled, std::size_t width);

}  // namespace warpbound

#pragma once

#include "analyzer/launch/preparation/signature.hpp"

// A value of the wrong type would be passed as its bits, and the kernel would do other work than its user means.
namespace warpbound {

// Throws an InputError, about `subject`, where the value is not of the declared type. Sizes are not compared.
void check_type(const Argument& value, const Declaration& declaration, const std::string& subject);

// Checks their number, types and sizes.
void check_arguments(const std::vector<Argument>& arguments, const Signature& signature);

}  // namespace warpbound

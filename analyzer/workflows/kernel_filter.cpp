#include "analyzer/workflows/kernel_filter.hpp"

#include <array>

#include "models/errors.hpp"
#include "models/strings.hpp"
#include "support/demangle.hpp"

namespace warpbound {

KernelFilter::KernelFilter(const std::string& pattern) {
  const int failure = regcomp(&compiled_, replace_all(pattern, "\\d", "[0-9]").c_str(), REG_EXTENDED | REG_NOSUB);
  if (failure == 0) return;
  std::array<char, 128> cause{};
  regerror(failure, &compiled_, cause.data(), cause.size());
  throw InputError(concat("--kernel: '", pattern, "' is no regular expression: ", cause.data()));
}

bool KernelFilter::accepts(const std::string& symbol, const std::string& demangled) const {
  const auto found_in = [&](const std::string& text) { return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0; };
  return found_in(symbol) || found_in(demangled) || found_in(function_name(demangled));
}

}  // namespace warpbound

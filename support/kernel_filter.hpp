#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/base/kernel_names.hpp"
#include "support/regex.hpp"

namespace warpbound {

// Matches kernels against --kernel. The pattern is a Perl-compatible regular expression, which covers ECMAScript's and
// POSIX's extended ones, or a kernel's name as its source or a report spells it. Threads may share a filter.
class KernelFilter {
 public:
  // Throws an InputError for a pattern that is neither.
  explicit KernelFilter(const std::string& pattern);

  // Searches the symbol, the signature and the bare function name, so that ^scale$ finds scale(float*).
  [[nodiscard]] bool accepts(const std::string& symbol, const std::string& demangled) const;

 private:
  std::vector<Regex> expressions_;
  std::optional<WantedName> name_;
};

}  // namespace warpbound

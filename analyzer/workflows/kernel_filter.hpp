#pragma once

#include <regex.h>

#include <string>

namespace warpbound {

// A POSIX extended regular expression, and \d. std::regex overflows the stack on the long names of templates.
class KernelFilter {
 public:
  explicit KernelFilter(const std::string& pattern);
  ~KernelFilter() { regfree(&compiled_); }
  KernelFilter(const KernelFilter&) = delete;
  KernelFilter& operator=(const KernelFilter&) = delete;

  // Searches the symbol, the signature and the bare function name, so that ^scale$ finds scale(float*).
  [[nodiscard]] bool accepts(const std::string& symbol, const std::string& demangled) const;

 private:
  regex_t compiled_{};
};

}  // namespace warpbound

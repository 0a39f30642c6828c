#pragma once

#include <map>

#include "analyzer/gates/gate.hpp"

namespace warpbound {

// Finds the kernels of a report that a policy's patterns mean.
class KernelIndex {
 public:
  KernelIndex(const Report& report, const KernelNames& names_of_kernel);

  // A kernel that matches in several ways is listed as often.
  [[nodiscard]] std::vector<int> selected_by(const Selector& selector) const;
  // Returns a sentence for each of the selector's patterns that matches nothing.
  [[nodiscard]] std::vector<std::string> unmatched(const Selector& selector) const;

 private:
  // Matches a name as the source or a report spells it, such as mirror<float, 256> for mirror<float, 256ul>.
  [[nodiscard]] std::vector<int> spelled_otherwise(const std::string& name) const;
  [[nodiscard]] std::vector<int> matching(const std::string& pattern, const std::optional<std::string>& arch) const;

  const Report& report_;
  std::map<std::string, std::vector<int>> by_spelling_;
  std::vector<std::string> short_names_;  // sorted, each once
};

}  // namespace warpbound

#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/data/observation.hpp"

namespace warpbound {

// Kernel time by the number that ScopeNames gives an NVTX range.
using ScopeTimes = std::map<int, double>;

// Numbers the names of ranges. A program that counts its steps in them has endless names, so after the first few
// hundred, names that differ only in digits share a number, and later still all new ones do.
class ScopeNames {
 public:
  int number_of(const std::string& name);

  // Returns at most `most` ranges, with most time first.
  [[nodiscard]] std::vector<Scope> ranked(const ScopeTimes& times, std::size_t most) const;

 private:
  std::unordered_map<std::string, int> numbers_;
  std::vector<std::string> names_;
};

}  // namespace warpbound

#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/gates/rules.hpp"

namespace warpbound {

// Selects the kernels that an entry of a policy applies to. Without patterns it selects all.
struct Selector {
  std::vector<std::string> kernels;  // These are patterns with * and ?.
  std::optional<std::string> arch;

  [[nodiscard]] bool selects_all() const { return kernels.empty() && !arch; }
};

struct Policy {
  struct Entry {
    Selector selector;
    EnumMap<Rule, std::optional<Limit>> limits;
  };
  struct Exemption {
    Selector selector;
    std::vector<Rule> rules;  // An empty list covers all rules.
    std::string reason;

    [[nodiscard]] bool covers(Rule rule) const {
      return rules.empty() || std::find(rules.begin(), rules.end(), rule) != rules.end();
    }
  };
  // An entry for some kernels overrides one for all; among equals, the later one wins.
  std::vector<Entry> entries;
  std::vector<Exemption> exemptions;
  std::vector<std::string> warnings;  // These point out limits that may not be what was meant.
};

// The spellings of a kernel's name that a pattern may match.
using KernelNames = std::function<std::vector<std::string>(const KernelReport&)>;

// Sets the report's gate, and its comparison if there is a baseline.
void apply_policy(Report& report, const Policy& policy, const Report* baseline, const KernelNames& names_of_kernel);

}  // namespace warpbound

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "models/base/named_enum.hpp"

namespace warpbound {

// Normalises what sources, demanglers and profilers spell differently: spaces, the place of const, aliases such as
// size_t, and a value's type, as in 256, 256ul, (unsigned long)256 and nvprof's unsigned long=256.
std::string plain_spelling(std::string_view name);

//   whole        the signature, or the name with all its namespaces and template arguments
//   unqualified  the same without some of its namespaces
//   family       without template arguments
//   loose        as a report shortens it, without its last arguments, or without their namespaces
WARPBOUND_NAMED_ENUM(NameMatch, symbol, whole, unqualified, family, loose)

constexpr auto kNameDistances =
    enum_ranks({NameMatch::symbol, NameMatch::whole, NameMatch::unqualified, NameMatch::family, NameMatch::loose});

// A kernel's name as a person gives it.
class WantedName {
 public:
  explicit WantedName(std::string_view typed);

  // Says how closely the name fits a kernel. The result is unset if it means another kernel.
  [[nodiscard]] std::optional<NameMatch> match(std::string_view symbol, std::string_view demangled) const;

  // Returns the name without namespaces, template arguments and parameters.
  [[nodiscard]] const std::string& bare() const { return bare_; }

 private:
  [[nodiscard]] bool is_loosely(const std::string& name, std::string_view demangled) const;

  std::string typed_;
  std::string plain_;
  std::string bare_;
  bool has_parameters_ = false;
};

}  // namespace warpbound

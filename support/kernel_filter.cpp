#include "support/kernel_filter.hpp"

#include <algorithm>

#include "models/base/demangle.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

KernelFilter::KernelFilter(const std::string& pattern) {
  const auto add = [&](const std::string& expression) {
    with_context("--kernel", [&] { expressions_.emplace_back(expression, Regex::Source::typed); });
  };
  // The expression alone finds a plain word, so only other text is also read as a name.
  if (pattern.find_first_of("<(@ ") != std::string::npos) name_.emplace(pattern);
  try {
    add(pattern);
  } catch (const InputError&) {
    // A signature such as f(float**) is a name, though not a valid expression.
    const bool is_name = name_ && !name_->bare().empty() && (pattern.ends_with(')') || pattern.ends_with('>')) &&
                         pattern.find_first_of("\\^$|?") == std::string::npos;
    if (!is_name) throw;
    return;
  }
  // To grep, \< and \> are the ends of a word; to others, they are a template's brackets. Both meanings are tried.
  const std::string with_word_ends = replace_all(replace_all(pattern, "\\<", "\\b"), "\\>", "\\b");
  if (with_word_ends != pattern) add(with_word_ends);
}

bool KernelFilter::accepts(const std::string& symbol, const std::string& demangled) const {
  const auto finds = [&](const Regex& expression) {
    return expression.search(symbol) || expression.search(demangled) || expression.search(function_name(demangled));
  };
  return with_context("--kernel", [&] { return std::ranges::any_of(expressions_, finds); }) ||
         (name_ && name_->match(symbol, demangled));
}

}  // namespace warpbound

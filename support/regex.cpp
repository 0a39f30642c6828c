#include "support/regex.hpp"

#include <cstdint>
#include <limits>
#include <new>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

template <class Object>
using Pcre2Owner = std::unique_ptr<Object, void (*)(Object*)>;

// PCRE2 refuses a null pointer, which an empty view may hold.
PCRE2_SPTR code_units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data() ? text.data() : ""); }

[[noreturn]] void fail_to_match(int failure) {
  if (failure == PCRE2_ERROR_NOMEMORY) throw std::bad_alloc();
  throw InputError("the expression takes too long to match; simplify it");
}

}  // namespace

struct Regex::Compiled {
  Pcre2Owner<pcre2_code> code{nullptr, pcre2_code_free};
  Pcre2Owner<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  bool is_machine_code = false;
};

Regex::Regex(std::string_view expression, Source source) {
  auto compiled = std::make_shared<Compiled>();
  const std::uint32_t options = source == Source::built_in ? PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY : 0;
  int failure = 0;
  PCRE2_SIZE place = 0;
  compiled->code.reset(pcre2_compile(code_units(expression), expression.size(), options, &failure, &place, nullptr));
  if (!compiled->limits || failure == PCRE2_ERROR_HEAP_FAILED) throw std::bad_alloc();
  if (!compiled->code) {
    std::array<PCRE2_UCHAR, 128> cause{};
    pcre2_get_error_message(failure, cause.data(), cause.size());
    const std::string message =
        concat("'", expression, "' is no regular expression: ", reinterpret_cast<const char*>(cause.data()));
    if (source == Source::built_in) throw std::logic_error(message);
    throw InputError(message);
  }
  if (source == Source::built_in) {
    pcre2_set_match_limit(compiled->limits.get(), std::numeric_limits<std::uint32_t>::max());
    // Where the system forbids machine code, PCRE2 interprets the expression.
    compiled->is_machine_code = pcre2_jit_compile(compiled->code.get(), PCRE2_JIT_COMPLETE) == 0;
  }
  compiled_ = std::move(compiled);
}

RegexMatch Regex::search(std::string_view text) const {
  const Pcre2Owner<pcre2_match_data> data(pcre2_match_data_create(RegexMatch::kGroups, nullptr), pcre2_match_data_free);
  if (!data) throw std::bad_alloc();
  // The direct call of machine code skips checks that take longer than most matches.
  const int groups = (compiled_->is_machine_code ? pcre2_jit_match : pcre2_match)(
      compiled_->code.get(), code_units(text), text.size(), 0, 0, data.get(), compiled_->limits.get());
  if (groups == PCRE2_ERROR_NOMATCH) return {};
  if (groups < 0) fail_to_match(groups);
  RegexMatch match{reinterpret_cast<const char*>(code_units(text))};
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(data.get());
  // A count of 0 says that more groups matched than there is room for.
  for (std::size_t group = 0; group < (groups == 0 ? RegexMatch::kGroups : groups); ++group, ends += 2) {
    if (ends[0] != PCRE2_UNSET) match.groups[group] = {match.text + ends[0], ends[1] - ends[0]};
  }
  return match;
}

std::string Regex::replace(std::string_view text, std::string_view replacement) const {
  if (!search(text)) return std::string(text);  // This is the usual case, and costs less.
  std::string result;
  PCRE2_SIZE size = text.size() + 1;
  int count = 0;
  // If the result does not fit, PCRE2 sets the size to what it needs.
  do {
    result.resize(size);
    count = pcre2_substitute(compiled_->code.get(), code_units(text), text.size(), 0,
                             PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH, nullptr,
                             compiled_->limits.get(), code_units(replacement), replacement.size(),
                             reinterpret_cast<PCRE2_UCHAR*>(result.data()), &size);
  } while (count == PCRE2_ERROR_NOMEMORY && size != PCRE2_UNSET && size > result.size());
  if (count < 0) fail_to_match(count);
  result.resize(size);
  return result;
}

}  // namespace warpbound

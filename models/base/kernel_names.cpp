#include "models/base/kernel_names.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <map>
#include <vector>

#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Tokens = std::vector<std::string>;

bool is_word(std::string_view token) { return !token.empty() && in_identifier(token.front()); }
bool is_number(std::string_view token) {
  return !token.empty() && std::isdigit(static_cast<unsigned char>(token[0])) != 0;
}

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  while (!(text = trim(text)).empty()) {
    const std::size_t word = std::find_if_not(text.begin(), text.end(), in_identifier) - text.begin();
    tokens.emplace_back(text.substr(0, text.starts_with("::") ? 2 : std::max<std::size_t>(word, 1)));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

std::string plain_number_of(std::string_view literal) {
  const bool is_hex = literal.starts_with("0x") || literal.starts_with("0X");
  std::uint64_t value = 0;
  const char* end = literal.data() + literal.size();
  const auto read = std::from_chars(literal.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  const bool is_whole =
      read.ec == std::errc() && std::string_view(read.ptr, end).find_first_not_of("uUlL") == std::string_view::npos;
  return is_whole ? concat(value) : std::string(literal);
}

// These are the aliases' meanings on 64-bit Linux.
const std::map<std::string_view, std::string_view>& type_aliases() {
  static const std::map<std::string_view, std::string_view> aliases{{"size_t", "unsigned long"},
                                                                    {"ptrdiff_t", "long"},
                                                                    {"int8_t", "signed char"},
                                                                    {"int16_t", "short"},
                                                                    {"int32_t", "int"},
                                                                    {"int64_t", "long"},
                                                                    {"uint8_t", "unsigned char"},
                                                                    {"uint16_t", "unsigned short"},
                                                                    {"uint32_t", "unsigned"},
                                                                    {"uint64_t", "unsigned long"},
                                                                    {"uint", "unsigned"},
                                                                    {"half", "__half"},
                                                                    {"half2", "__half2"},
                                                                    {"nv_bfloat16", "__nv_bfloat16"},
                                                                    {"true", "1"},
                                                                    {"false", "0"}};
  return aliases;
}

class Speller {
 public:
  std::string spell(const Tokens& tokens) {
    for (const std::string& token : tokens) add(token);
    std::string text;
    for (const std::string& token : spelled_)
      text += concat(!text.empty() && in_identifier(text.back()) && is_word(token) ? " " : "", token);
    return text;
  }

 private:
  [[nodiscard]] bool follows(std::initializer_list<std::string_view> tokens) const {
    return !spelled_.empty() && std::find(tokens.begin(), tokens.end(), spelled_.back()) != tokens.end();
  }

  void drop_type() {
    while (!spelled_.empty() && (is_word(spelled_.back()) || follows({"::"}))) spelled_.pop_back();
  }

  void drop_cast() {
    if (!follows({")"})) return;
    spelled_.pop_back();
    drop_type();
    if (follows({"("})) spelled_.pop_back();
  }

  void add(const std::string& token) {
    const auto alias = type_aliases().find(token);
    if (token == "const" && follows({"<", ",", "("})) {
      owed_consts_.push_back(depth_);
    } else if (token == "=") {
      drop_type();
    } else if (is_number(token) || token == "-") {
      drop_cast();
      spelled_.push_back(plain_number_of(token));
    } else if (alias != type_aliases().end() && depth_ > 0) {
      if (follows({"::"}) && spelled_.size() > 1 && spelled_.end()[-2] == "std") spelled_.resize(spelled_.size() - 2);
      spelled_.emplace_back(alias->second);
    } else if (is_word(token)) {
      if (!token.starts_with("__restrict") && (token != "int" || !follows({"unsigned", "long", "short"})))
        spelled_.push_back(token);
    } else {
      add_mark(token);
    }
  }

  void add_mark(const std::string& mark) {
    if (contains("*&,>)", mark) && !owed_consts_.empty() && owed_consts_.back() == depth_) {
      owed_consts_.pop_back();
      spelled_.emplace_back("const");
    }
    depth_ += contains("<(", mark) ? 1 : contains(">)", mark) ? -1 : 0;
    spelled_.push_back(mark);
  }

  Tokens spelled_;
  std::vector<int> owed_consts_;  // The depth of each const that stood before its type, and is to be written after it.
  int depth_ = 0;
};

bool ends_after_scope(std::string_view name, std::string_view end) {
  return name.ends_with(end) && (name.size() == end.size() || name.substr(0, name.size() - end.size()).ends_with("::"));
}

std::string without_any_namespace(std::string_view plain) {
  std::string text;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    if (!plain.substr(at).starts_with("::")) {
      text += plain[at];
      continue;
    }
    while (!text.empty() && in_identifier(text.back())) text.pop_back();
    ++at;
  }
  return text;
}

// Says whether `wanted` equals `name`, lacks only its last arguments, or is cut short by an ellipsis.
bool begins_name(std::string_view name, std::string_view wanted) {
  if (wanted.ends_with("...>")) wanted.remove_suffix(1);
  if (wanted.ends_with("...")) return wanted.size() > 3 && name.starts_with(wanted.substr(0, wanted.size() - 3));
  return name == wanted ||
         (wanted.ends_with('>') && name.starts_with(concat(wanted.substr(0, wanted.size() - 1), ",")));
}

// Removes the suffixes that reports add to a name: "@sm_90" in a key, " (sm_90)" in a gate, and "[half]" in a label.
std::string_view without_additions(std::string_view name) {
  name = name.substr(0, std::min(name.rfind("@sm_"), name.rfind(" (sm_")));
  return name.substr(0, name.ends_with(']') ? name.rfind(" [") : name.size());
}

}  // namespace

std::string plain_spelling(std::string_view name) {
  return replace_all(Speller().spell(tokens_of(without_anonymous_namespaces(name))), "(void)", "()");
}

WantedName::WantedName(std::string_view typed) : typed_(typed) {
  std::string name = replace_all(std::string(trim(without_additions(typed))), "\u2026", "...");
  if (name.starts_with("::")) name.erase(0, 2);
  plain_ = plain_spelling(without_return_type(name));
  has_parameters_ = plain_.ends_with(')');
  const std::string_view head = std::string_view(plain_).substr(0, plain_.find_first_of("<(."));
  bare_ = without_namespaces(head);
}

bool WantedName::is_loosely(const std::string& name, std::string_view demangled) const {
  if (begins_name(name, plain_) || begins_name(without_namespaces(name), plain_)) return true;
  if (contains(plain_, "::")) return false;
  return begins_name(without_any_namespace(name), plain_) ||
         begins_name(plain_spelling(telling_name(demangled)), plain_);
}

std::optional<NameMatch> WantedName::match(std::string_view symbol, std::string_view demangled) const {
  if (symbol == typed_) return NameMatch::symbol;
  if (plain_.empty() || !contains(demangled, bare_)) return std::nullopt;
  // A symbol that is too long to demangle, as CUTLASS's are, still spells its name after the name's length.
  if (demangled.starts_with("_Z") && plain_.ends_with(bare_) && contains(demangled, concat(bare_.size(), bare_, "I")))
    return NameMatch::loose;
  const std::string name = plain_spelling(has_parameters_ ? without_return_type(demangled) : function_name(demangled));
  if (name == plain_) return NameMatch::whole;
  if (ends_after_scope(name, plain_)) return NameMatch::unqualified;
  if (!has_parameters_ && ends_after_scope(without_template_arguments(name), plain_)) return NameMatch::family;
  return is_loosely(name, demangled) ? std::optional(NameMatch::loose) : std::nullopt;
}

}  // namespace warpbound

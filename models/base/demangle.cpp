#include "models/base/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <vector>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

bool in_identifier(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::string without_anonymous_namespaces(std::string_view name) {
  return replace_all(replace_all(std::string(name), "(anonymous namespace)::", ""), "<unnamed>::", "");
}

// The identifiers that end a qualified name, in order, each once.
std::vector<std::string> unqualified_words(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t begin = 0; begin < text.size();) {
    std::size_t end = begin;
    while (end < text.size() && in_identifier(text[end])) ++end;
    const std::string word(text.substr(begin, end - begin));
    const bool is_scope = text.substr(end).starts_with("::");
    if (!word.empty() && !is_scope && std::find(words.begin(), words.end(), word) == words.end()) words.push_back(word);
    begin = end + 1;
  }
  return words;
}

// Among template arguments, the names of functors and kernels tell instances apart; numbers and C++'s own words do not.
bool tells_instances_apart(const std::string& word) {
  constexpr std::string_view plumbing =
      " void const unsigned signed char int long bool true false array tuple lambda instance operator auto type "
      "TensorIteratorBase TensorIterator OffsetCalculator TrivialOffsetCalculator LoadWithCast StoreWithCast "
      "LoadWithoutCast StoreWithoutCast gpu_kernel_impl gpu_kernel_impl_nocast TensorListMetadata ";
  return word.size() > 2 && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         !contains(plumbing, " " + word + " ");
}

std::string cut(std::string text, std::size_t width) {
  if (text.size() <= width) return text;
  std::size_t end = width > 3 ? width - 3 : 0;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  return text.replace(end, std::string::npos, "...");
}

}  // namespace

std::string demangle(const std::string& name) {
  // Separate compilation puts a module's id before the names of its internal kernels.
  if (name.starts_with("__nv_static_") && contains(name, "__Z")) return demangle(name.substr(name.find("__Z") + 1));
  if (!name.starts_with("_Z")) return name;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status),
                                                    std::free);
  return status == 0 ? text.get() : name;
}

std::string function_name(std::string_view demangled) {
  std::string name = without_anonymous_namespaces(demangled.starts_with("void ") ? demangled.substr(5) : demangled);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 1;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string_view without_template_arguments(std::string_view name) { return name.substr(0, name.find('<')); }

std::string_view without_namespaces(std::string_view name) {
  return name.substr(without_template_arguments(name).rfind(':') + 1);
}

std::string short_name(std::string_view demangled, std::size_t width) {
  std::string name = function_name(demangled);
  const std::size_t open = name.find('<');
  if (name.size() <= width || open == std::string::npos) return cut(name, width);
  const std::vector<std::string> head = unqualified_words(std::string_view(name).substr(0, open));
  std::vector<std::string> arguments = unqualified_words(std::string_view(name).substr(open));
  std::erase_if(arguments, [](const std::string& word) { return !tells_instances_apart(word); });
  const auto assembled = [&] {
    return concat(head.empty() ? "" : head.back(), "<", arguments.empty() ? "..." : join(arguments, ", "), ">");
  };
  while (arguments.size() > 1 && assembled().size() > width) arguments.pop_back();
  return cut(assembled(), width);
}

}  // namespace warpbound

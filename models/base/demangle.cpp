#include "models/base/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <set>
#include <vector>

#include "models/base/numba_names.hpp"
#include "models/base/strings.hpp"
#include "models/base/symbol_size.hpp"

namespace warpbound {
namespace {

// Finds the partner of the bracket that ends the text. Within parentheses, < and > may be operators.
std::size_t opening_of(std::string_view text) {
  const bool is_angle = text.ends_with('>');
  int round = 0, angles = 0;
  for (std::size_t at = text.size(); at-- > 1;) {
    round += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
    if (is_angle && round == 0) angles += text[at] == '>' ? 1 : text[at] == '<' ? -1 : 0;
    if (round == 0 && angles == 0) return at;
  }
  return text.size();
}

bool is_safe_to_demangle(std::string_view symbol) {
  constexpr double most_growth = 500;  // The kernels of NVIDIA's libraries stay below a tenth of this.
  const auto length = static_cast<double>(symbol.size());
  if (const auto size = expanded_size(symbol)) return *size <= most_growth * length;
  // This cruder bound needs no grammar: a back-reference at most doubles the work, and a pack has no more items than
  // the symbol has bytes.
  double growth = 1;
  for (; symbol.size() > 1; symbol.remove_prefix(1)) {
    if ((symbol[0] == 'S' || symbol[0] == 'T') && std::islower(static_cast<unsigned char>(symbol[1])) == 0) growth *= 2;
    if (symbol.starts_with("Dp") || symbol.starts_with("sp")) growth *= length;
  }
  return growth <= most_growth;
}

// Returns the last identifier of each qualified name, in order and without repeats.
std::vector<std::string> unqualified_words(std::string_view text) {
  std::vector<std::string> words;
  std::set<std::string_view> seen;
  for (std::size_t begin = 0; begin < text.size();) {
    std::size_t end = begin;
    while (end < text.size() && in_identifier(text[end])) ++end;
    const std::string_view word = text.substr(begin, end - begin);
    const bool is_scope = text.substr(end).starts_with("::");
    if (!word.empty() && !is_scope && seen.insert(word).second) words.emplace_back(word);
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

// Returns the unqualified name, with as many of its distinguishing template arguments as fit.
std::string with_telling_arguments(std::string_view name, std::size_t width) {
  const std::size_t open = std::min(name.size(), name.find('<'));
  const std::vector<std::string> head = unqualified_words(name.substr(0, open));
  std::string text = concat(head.empty() ? "" : head.back(), "<");
  for (const std::string& word : unqualified_words(name.substr(open))) {
    if (!tells_instances_apart(word)) continue;
    if (!text.ends_with('<') && text.size() + word.size() + 3 > width) break;
    text += concat(text.ends_with('<') ? "" : ", ", word);
  }
  return concat(text, text.ends_with('<') ? "...>" : ">");
}

}  // namespace

bool in_identifier(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::string demangle(const std::string& name) {
  // Separate compilation puts a module's id before the names of its internal kernels.
  if (name.starts_with("__nv_static_") && contains(name, "__Z")) return demangle(name.substr(name.find("__Z") + 1));
  if (!name.starts_with("_Z")) return without_numba_marks(name);
  if (!is_safe_to_demangle(name)) return name;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status),
                                                    std::free);
  return status == 0 ? without_numba_marks(text.get()) : name;
}

std::string without_anonymous_namespaces(std::string_view name) {
  return replace_all(replace_all(without_numba_marks(std::string(name)), "(anonymous namespace)::", ""),
                     "<unnamed>::", "");
}

std::string without_return_type(std::string_view demangled) {
  std::string name = without_anonymous_namespaces(demangled);
  for (const std::string_view plain : {"__global__ ", "void "})
    name.erase(0, name.starts_with(plain) ? plain.size() : 0);
  // A kernel's other return types are aliases of void, as in "enable_if<B, void>::type k<T>(T*)". Only a template's
  // demangled name has one.
  std::string_view head = name;
  for (const char bracket : {')', '>'}) head = head.substr(0, head.ends_with(bracket) ? opening_of(head) : head.size());
  if (head.size() == name.size()) head = head.substr(0, head.find('<', head.find("::type ")));
  const std::size_t space = head.find_last_of(" <>()");
  if (space == std::string_view::npos || head[space] != ' ') return name;
  const std::string_view type = head.substr(0, space);
  const bool is_whole_type = type.ends_with("::type") || (head.size() < name.size() && name[head.size()] == '<' &&
                                                          type.find_first_of(":<(") != std::string_view::npos);
  return is_whole_type ? name.substr(space + 1) : name;
}

std::string function_name(std::string_view demangled) {
  const std::string name = without_return_type(demangled);
  return name.substr(0, name.ends_with(')') ? opening_of(name) : name.size());
}

std::string_view without_template_arguments(std::string_view name) { return name.substr(0, name.find('<')); }

std::string_view without_namespaces(std::string_view name) {
  return name.substr(without_template_arguments(name).rfind(':') + 1);
}

std::string telling_name(std::string_view demangled) {
  return with_telling_arguments(function_name(demangled), std::string::npos);
}

std::string short_name(std::string_view demangled, std::size_t width) {
  const std::string name = function_name(demangled);
  return shortened(name.size() <= width || !contains(name, "<") ? name : with_telling_arguments(name, width), width);
}

}  // namespace warpbound

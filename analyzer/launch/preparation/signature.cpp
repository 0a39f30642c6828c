#include "analyzer/launch/preparation/signature.hpp"

#include <algorithm>
#include <set>

#include "analyzer/launch/files/argument_text.hpp"
#include "analyzer/simulator/code/opcodes.hpp"
#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Kind = Declaration::Kind;

// The parts of the list in the parentheses that `text` starts with, and what follows them. Comments and the
// preprocessor's lines are left out.
std::pair<std::vector<std::string>, std::string_view> listed_in(std::string_view text) {
  std::vector<std::string> parts{""};
  int depth = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const char letter = rest[0];
    if (letter == '#' || rest.starts_with("//") || rest.starts_with("/*")) {
      at += std::min(rest.size(), rest.starts_with("/*") ? rest.substr(2).find("*/") + 3 : rest.find('\n'));
    } else if (depth == 0 && letter == ')') {
      if (trim(parts[0]).empty() || trim(parts[0]) == "void") parts.clear();
      return {parts, rest.substr(1)};
    } else if (depth == 0 && letter == ',') {
      parts.emplace_back();
    } else {
      depth += contains("([{<", {&letter, 1}) ? 1 : contains(")]}>", {&letter, 1}) ? -1 : 0;
      parts.back() += letter;
    }
  }
  return {};
}

// The parameters of the one function of that name and number of them that `source` defines.
std::vector<std::string> defined_parameters(std::string_view source, const std::string& name, std::size_t count) {
  constexpr std::size_t longest_list = 1 << 16;
  std::set<std::vector<std::string>> found;
  for (std::size_t at = source.find(name); at != std::string_view::npos; at = source.find(name, at + 1)) {
    const std::string_view after = trim(source.substr(at + name.size(), longest_list));
    if ((at > 0 && in_identifier(source[at - 1])) || !after.starts_with('(')) continue;
    auto [parts, rest] = listed_in(after);
    if (parts.size() == count && trim(rest).starts_with('{')) found.insert(std::move(parts));
  }
  return found.size() == 1 ? *found.begin() : std::vector<std::string>{};
}

// The parameters' types in a demangled name, whose last parentheses hold them.
std::vector<std::string> mangled_types(std::string_view demangled) {
  int depth = 0;
  for (std::size_t at = demangled.size(); demangled.ends_with(')') && at-- > 0;) {
    depth += demangled[at] == ')' ? 1 : demangled[at] == '(' ? -1 : 0;
    if (depth == 0) return listed_in(demangled.substr(at)).first;
  }
  return {};
}

// Its words without qualifiers, and each other sign as a word.
std::vector<std::string> words_of(std::string_view text) {
  static const std::set<std::string, std::less<>> qualifiers{
      "const", "volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__", "struct", "signed"};
  std::vector<std::string> words;
  for (text = trim(text); !text.empty();) {
    const std::size_t size = std::max<std::size_t>(1, std::ranges::find_if_not(text, in_identifier) - text.begin());
    if (!qualifiers.contains(text.substr(0, size))) words.emplace_back(text.substr(0, size));
    text = trim(text.substr(size));
  }
  return words;
}

void set_type(std::vector<std::string> words, Declaration& declaration) {
  declaration.type.clear();
  for (const std::string& word : words) {
    const bool is_apart = !declaration.type.empty() && in_identifier(declaration.type.back()) && in_identifier(word[0]);
    declaration.type += (is_apart ? " " : "") + word;
  }
  const bool is_pointer = !words.empty() && words.back() == "*";
  if (is_pointer) words.pop_back();
  const std::optional<ElementType> element = element_type_named(join(words, " "));
  // A vector of integers is as often just a wide word.
  const bool has_value_type = element && (element->lanes == 1 || (is_pointer && is_floating(element->type)));
  declaration.value_type = has_value_type ? std::optional(element->type) : std::nullopt;
  declaration.kind = is_pointer                   ? Kind::pointer
                     : !has_value_type            ? Kind::unknown
                     : is_floating(element->type) ? Kind::floating
                                                  : Kind::integer;
}

void add_source_text(std::string_view parameter, Declaration& declaration) {
  std::vector<std::string> words = words_of(parameter.substr(0, parameter.find('=')));
  if (words.size() < 2 || !in_identifier(words.back()[0]) || element_type_named(words.back())) return;
  declaration.name = words.back().starts_with("__") ? "" : words.back();  // The compiler names those without a name.
  words.pop_back();
  set_type(std::move(words), declaration);
}

// A structure's members, where `source` declares them one at a time, as the compiler's own C does.
std::vector<Declaration> members_of(const std::string& type, std::string_view source) {
  const std::string head = concat("struct ", type, " {");
  const std::size_t start = source.find(head);
  if (type.empty() || start == std::string_view::npos) return {};
  source.remove_prefix(start + head.size());
  std::string body;
  for (const std::string_view line : split(source.substr(0, source.find('}')), '\n'))
    body += line.starts_with('#') ? "" : line;
  std::vector<Declaration> members;
  for (const std::string_view text : split(body, ';')) {
    if (trim(text).empty()) continue;
    add_source_text(text, members.emplace_back());
    if (members.back().kind == Kind::unknown) return {};
    members.back().may_hold_address = members.back().value_type == ValueType::uint64;
  }
  return members;
}

void add_floating_members(const sim::Function& function, Signature& signature) {
  for (const sim::Statement& statement : function.statements) {
    if (!statement.opcode.starts_with("ld.param") || statement.operands.size() != 2) continue;
    const sim::Type type = sim::instruction_for(statement.opcode).type();
    const sim::Operand& address = statement.operands[1];
    const auto index = std::ranges::find(function.parameters, address.name) - function.parameters.begin();
    if (!type.is_floating() || index == std::ssize(function.parameters)) continue;
    const std::vector<sim::Operand>& parts = statement.operands[0].parts;
    for (std::size_t part = 0; part < std::max<std::size_t>(1, parts.size()); ++part)
      signature.parameters[index].floating_members[static_cast<std::int64_t>(address.bits + part * type.bytes())] =
          type.bytes();
  }
}

}  // namespace

std::string Signature::text() const {
  std::vector<std::string> parts;
  for (const Declaration& parameter : parameters) {
    if (parameter.type.empty()) return name;
    parts.emplace_back(trim(concat(parameter.type, " ", parameter.name)));
  }
  return concat(name, "(", join(parts, ", "), ")");
}

void add_variable_type(std::string_view source, Declaration& variable) {
  for (const char* after : {";", "[", " ="}) {
    const std::size_t at = source.find(concat(" ", variable.name, after));
    if (at == std::string_view::npos) continue;
    const std::size_t line = source.find_last_of("\n;", at) + 1;
    std::vector<std::string> words = words_of(source.substr(line, at - line));
    const auto is_attribute = [](const std::string& word) {
      return word == "static" || (word.starts_with("__") && word.ends_with("__"));
    };
    if (std::ranges::count(words, "__constant__") + std::ranges::count(words, "__device__") == 0) continue;
    std::erase_if(words, is_attribute);
    if (*after == '[') words.emplace_back("*");  // Its elements are checked as a pointer's are.
    set_type(std::move(words), variable);
    variable.members = members_of(variable.type, source);
    return;
  }
}

void add_ptx_type(const sim::Variable& variable, Declaration& declaration) {
  const sim::Type type = variable.type;
  if (declaration.kind != Kind::unknown || variable.bytes != type.bytes() || type.kind == sim::Kind::bits) return;
  if (variable.is_pointer) {
    declaration.kind = Kind::pointer;
  } else if (type == sim::kF32 || type == sim::kF64) {
    declaration.kind = Kind::floating;
    declaration.value_type = type == sim::kF32 ? ValueType::float32 : ValueType::float64;
  } else if (type.is_integer()) {
    declaration.kind = Kind::integer;
    declaration.may_hold_address = type.bits == 64;
  }
}

Signature signature_of(const CompiledKernel& kernel, std::string_view source, const sim::PtxModule& ptx) {
  const std::string demangled = demangle(kernel.symbol);
  const std::size_t count = kernel.parameter_bytes.size();
  Signature signature{function_name(demangled), std::vector<Declaration>(count)};
  std::vector<std::string> defined = defined_parameters(source, kernel.symbol, count);
  if (defined.empty()) {
    defined =
        defined_parameters(source, std::string(without_namespaces(without_template_arguments(signature.name))), count);
  }
  const std::vector<std::string> types = mangled_types(demangled);
  const auto function = ptx.functions.find(kernel.symbol);
  const bool has_ptx = function != ptx.functions.end() && function->second.parameters.size() == count;
  for (std::size_t index = 0; index < count; ++index) {
    Declaration& parameter = signature.parameters[index];
    parameter.bytes = kernel.parameter_bytes[index];
    if (!defined.empty()) add_source_text(defined[index], parameter);
    parameter.members = members_of(parameter.type, source);
    const bool is_size = contains(parameter.type, "size_t");
    if (types.size() == count && !is_size) set_type(words_of(types[index]), parameter);
    parameter.may_hold_address = !is_size && parameter.value_type == ValueType::uint64;
    if (!has_ptx) continue;
    const auto& variables = function->second.scopes[0].variables;
    if (const auto found = variables.find(function->second.parameters[index]); found != variables.end())
      add_ptx_type(found->second, parameter);
  }
  if (has_ptx) add_floating_members(function->second, signature);
  return signature;
}

}  // namespace warpbound

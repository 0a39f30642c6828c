#include "analyzer/compiler/isolation.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "analyzer/compiler/kernel_lookup.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// A function's definition.
struct Definition {
  std::size_t start = 0;
  std::size_t open = 0;  // its braces
  std::size_t close = 0;
};

// The text with blanks in place of comments, quoted text and the preprocessor's lines.
std::string code_of(std::string_view text) {
  std::string code(text);
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const bool is_quote = rest[0] == '"' || (rest[0] == '\'' && (at == 0 || std::isxdigit(text[at - 1] & 0xff) == 0));
    if (!is_quote && rest[0] != '#' && !rest.starts_with("//") && !rest.starts_with("/*")) continue;
    const std::string_view end = is_quote ? rest.substr(0, 1) : rest.starts_with("/*") ? "*/" : "\n";
    std::size_t size = end.size();
    while (size < rest.size() && !rest.substr(size).starts_with(end)) size += rest[size] == '\\' ? 2 : 1;
    size = std::min(rest.size(), size + end.size());
    code.replace(at, size, size, ' ');
    at += size - 1;
  }
  return code;
}

// Braces after parentheses hold a function's body. Others, as those of a namespace or a class, are looked into.
// PTX has none of those, and its functions need no parentheses.
std::vector<Definition> definitions_in(std::string_view code, bool is_ptx) {
  std::vector<Definition> definitions;
  std::size_t start = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '{' && (is_ptx || contains(code.substr(start, at - start), ")"))) {
      const std::size_t open = at;
      for (int depth = 1; depth > 0 && ++at < code.size();) depth += code[at] == '{' ? 1 : code[at] == '}' ? -1 : 0;
      if (at < code.size()) definitions.push_back({start, open, at});
      start = at + 1;
    } else if (code[at] == ';' || code[at] == '{' || code[at] == '}') {
      start = at + 1;
    }
  }
  return definitions;
}

// Empty for a definition that is no kernel's.
std::string entry_name(std::string_view code, const Definition& definition) {
  constexpr std::string_view directive = ".entry";
  const std::string_view head = code.substr(definition.start, definition.open - definition.start);
  const std::size_t at = head.find(directive);
  if (at == std::string_view::npos) return "";
  const std::string_view rest = trim(head.substr(at + directive.size()));
  return std::string(rest.substr(0, rest.find_first_of("( \t\r\n")));
}

}  // namespace

std::string without_bodies_at(std::string source, const std::vector<int>& lines) {
  std::vector<Definition> definitions = definitions_in(code_of(source), false);
  const auto line_at = [&](std::size_t at) {
    return 1 + std::ranges::count(std::string_view(source).substr(0, at), '\n');
  };
  std::ranges::reverse(definitions);
  for (const Definition& each : definitions) {
    const auto first = line_at(each.open), last = line_at(each.close);
    if (std::ranges::none_of(lines, [&](int line) { return line >= first && line <= last; })) continue;
    source.replace(each.open, each.close - each.open, "{ throw 0;" + std::string(last - first, '\n'));
  }
  return source;
}

std::vector<int> lines_with_errors(std::string_view messages, std::string_view path) {
  std::vector<int> lines;
  for (const std::string_view message : split(messages, '\n')) {
    if (!message.starts_with(concat(path, "(")) || !contains(message, "): error")) continue;
    std::from_chars(message.data() + path.size() + 1, message.data() + message.size(), lines.emplace_back());
  }
  return lines;
}

std::map<std::string, std::string> bodies_of_ptx(std::string_view ptx) {
  const std::string code = code_of(ptx);
  std::map<std::string, std::string> bodies;
  for (const Definition& each : definitions_in(code, true))
    bodies[entry_name(code, each)].append(code, each.open, each.close - each.open);
  return bodies;
}

std::string with_only_kernel(std::string ptx, const std::string& symbol) {
  const std::string code = code_of(ptx);
  std::vector<Definition> definitions = definitions_in(code, true);
  std::ranges::reverse(definitions);
  for (const Definition& each : definitions) {
    const std::string name = entry_name(code, each);
    if (name.empty() || name == symbol) continue;
    const auto breaks = std::ranges::count(std::string_view(ptx).substr(each.open, each.close - each.open), '\n');
    ptx.replace(each.open, each.close - each.open, "{ ret;" + std::string(breaks, '\n'));
  }
  return ptx;
}

std::optional<Module> isolated_module(Source source, const CompilerOptions& options, const std::string& kernel,
                                      CompilerOutput failed) {
  constexpr int most_rounds = 8;  // A compiler stops after so many errors, so each round may show more.
  const std::string path = std::filesystem::absolute(source.path).lexically_normal();
  CompilerOutput first_pass;
  std::string note;
  for (int round = 0; round < most_rounds; ++round) {
    std::string text = without_bodies_at(source.text, lines_with_errors(failed.log, path));
    if (text != source.text) {
      note = "Host code that does not compile was left out.";
    } else if (!failed.ptx.empty()) {
      Cubin all;
      for (const auto& [symbol, body] : bodies_of_ptx(failed.ptx)) {
        if (!symbol.empty()) all.kernels.push_back({.symbol = symbol});
      }
      const auto wanted = kernels_named(all, kernel);
      if (wanted.size() != 1 || all.kernels.size() == 1) break;
      text = with_only_kernel(failed.ptx, wanted[0]->symbol);
      note = "The assembler refuses another kernel of the file, which was left out.";
      if (!std::exchange(source.is_ptx, true)) first_pass = failed;
    }
    if (std::exchange(source.text, text) == text) break;
    try {
      Module module = compiled_module(source, options);
      if (!first_pass.ptx.empty()) module.declarations = first_pass.declarations, module.links = first_pass.links;
      module.left_out = note;
      return module;
    } catch (const CompileError& again) {
      failed = again.output;
    }
  }
  return std::nullopt;
}

}  // namespace warpbound

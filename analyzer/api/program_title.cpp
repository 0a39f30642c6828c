#include "analyzer/api/program_title.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Words = std::span<const std::string>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool is_script_file(const std::string& word) {
  std::error_code ignored;
  return !word.starts_with('-') && std::filesystem::is_regular_file(word, ignored);
}

// Letters may be joined, as in -um NAME. Of those with a value, -m names a module, -c is followed by code, and the
// others are passed over.
std::string run_by_python(Words words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-')) return word;
    if (word == "-" || word.starts_with("--")) return "";
    const std::size_t letter = word.find_first_of("cmWX");
    if (letter == std::string::npos) continue;
    const bool is_joined = letter + 1 < word.size();
    if (word[letter] == 'c' || (!is_joined && ++at == words.size())) return "";
    if (word[letter] == 'm') return "-m " + (is_joined ? word.substr(letter + 1) : words[at]);
  }
  return "";
}

// An option that is not known here is taken to have a value, which may look like a script.
std::string run_by_torchrun(Words words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-')) return word.ends_with(".py") && is_script_file(word) ? word : "";
    if (is_one_of(word, {"-m", "--module"}))
      return at + 1 < words.size() && !words[at + 1].starts_with('-') ? "-m " + words[at + 1] : "";
    if (!contains(word, "=") && !is_one_of(word, {"--standalone", "--no-python", "--run-path"})) ++at;
  }
  return "";
}

std::string run_by(const std::string& program, Words words) {
  const std::string name = program.substr(0, program.find_first_of("0123456789"));
  if (is_one_of(name, {"python", "pypy"})) return run_by_python(words);
  if (name == "torchrun") return run_by_torchrun(words);
  const bool is_interpreter =
      is_one_of(name, {"sh", "bash", "dash", "zsh", "julia", "perl", "ruby", "node", "Rscript"});
  return is_interpreter && !words.empty() && is_script_file(words.front()) ? words.front() : "";
}

}  // namespace

std::string program_title(Words words) {
  if (words.empty()) return "";
  const std::string program = std::filesystem::path(words.front()).filename();
  const Words rest = words.subspan(1);
  if (program == "env") {
    const auto command = std::ranges::find_if(
        rest, [](const std::string& word) { return word.starts_with('-') || !contains(word, "="); });
    if (command != rest.end() && !command->starts_with('-')) return program_title({command, rest.end()});
  }
  const std::string script = run_by(program, rest);
  return script.empty() ? words.front() : concat(words.front(), " ", script);
}

}  // namespace warpbound

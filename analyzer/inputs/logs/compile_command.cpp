#include "analyzer/inputs/logs/compile_command.hpp"

#include <string>

#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

// Returns the words after a program's name, up to the next command. Flags for the host's tools are left out.
std::string arguments_after(const RegexMatch& program, std::string_view words) {
  if (!program) return "";
  words.remove_prefix(program.stop());
  if (const RegexMatch next = regex_search<R"( (?:&&|[;|]) )">(words)) words = words.substr(0, next.start() + 1);
  return regex_replace<R"( -X(?:compiler|linker) [^ ]+)">(words, "");
}

}  // namespace

std::optional<CompileCommand> compile_command_in(std::string_view line) {
  if (!contains(line, "nvcc") && !contains(line, "ptxas")) return std::nullopt;
  // The patterns below rely on there being no quotes, and one space on each side of every word.
  const std::string words = regex_replace<" {2,}">(concat(" ", regex_replace<R"(["'])">(line, ""), " "), " ");
  const std::string nvcc = arguments_after(regex_search<R"( (?!-)(?:[^ =]*[/\\>])?nvcc(?:\.exe)?(?= ))">(words), words);
  if (regex_matches<R"(\.cu | --?x[= ]cu )">(nvcc)) {
    return CompileCommand{regex_matches<" (-G|--device-debug) ">(nvcc) && !regex_matches<" --?dopt[= ]on ">(nvcc),
                          regex_matches<" (-dc|--device-c|(-rdc|--relocatable-device-code)[= ]true) ">(nvcc)};
  }
  const std::string ptxas =
      arguments_after(regex_search<R"( (?!-)(?:[^ =]*[/\\>])?ptxas(?:\.exe)?(?= ))">(words), words);
  if (!contains(ptxas, ".ptx ")) return std::nullopt;
  return CompileCommand{regex_matches<" (-g|--device-debug) ">(ptxas), regex_matches<" (-c|--compile-only) ">(ptxas)};
}

}  // namespace warpbound

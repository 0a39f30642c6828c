#include "analyzer/cli/completion.hpp"

#include "analyzer/inputs/devices/profiles.hpp"
#include "models/base/strings.hpp"
#include "models/summaries/inspection.hpp"
#include "probes/catalog.hpp"
#include "reports/formats.hpp"

namespace warpbound {
namespace {

template <class Items>
std::string names_in(const Items& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.emplace_back(item.name);
  return join(names, " ");
}

// The values that each flag offers, by its long name and separated by spaces.
const std::map<std::string, std::string>& choices() {
  static const std::map<std::string, std::string> table{
      {"--arch", names_in(architectures())},         {"--cache", join(names_of<CacheState>(), " ")},
      {"--device", names_in(catalogue_profiles())},  {"--format", names_in(formats())},
      {"--pipe", join(names_of<Pipe>(), " ")},       {"--probe", join(sweep_probe_names(), " ")},
      {"--sort", join(names_of<KernelOrder>(), " ")}};
  return table;
}

// A device may be a profile file, too.
bool takes_files(const std::string& flag) { return flag == "--device" || !choices().contains(flag); }

std::string bash_script(const std::vector<Usage>& commands) {
  std::string cases;
  for (const auto& [flag, words] : choices()) cases += concat("    *:", flag, ") words='", words, "' ;;\n");
  for (const Usage& command : commands) {
    std::string flags = "--help";
    for (const Flag& flag : command.flags) flags += " " + replace_all(flag.names, ",", " ");
    cases += concat("    ", command.name, ":*) [[ $2 == -* ]] && words='", flags, "' ;;\n");
  }
  return concat(R"(_warpbound() {
  local words=
  case ${COMP_WORDS[1]}:$3 in
)",
                cases, R"(  esac
  ((COMP_CWORD == 1)) && words='--help --version )",
                names_in(commands), R"('
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _warpbound warpbound
)");
}

std::string zsh_text(std::string text) {
  for (const std::string_view special : {"[", "]", ":"}) text = replace_all(text, special, concat("\\", special));
  return replace_all(text, "'", "'\\''");
}

std::string zsh_values(const Flag& flag) {
  if (flag.arity == Arity::none) return "";
  const auto words = choices().find(flag.long_name());
  const std::string action = words == choices().end()    ? "_files"
                             : takes_files(words->first) ? concat("{compadd ", words->second, " || _files}")
                                                         : concat("(", words->second, ")");
  return concat(":", zsh_text(flag.value_name), ":", action);
}

std::string zsh_script(const std::vector<Usage>& commands) {
  std::string listed;
  std::string cases;
  for (const Usage& command : commands) {
    listed += concat("\n  '", command.name, ":", replace_all(command.summary, "'", "'\\''"), "'");
    cases += concat("  ", command.name, ") _arguments -S '*:file:_files'");
    for (const Flag& flag : command.flags) {
      for (const std::string_view name : split(flag.names, ','))
        cases += concat(" \\\n    '", flag.arity == Arity::many ? "*" : "", name, "[", zsh_text(flag.help), "]",
                        zsh_values(flag), "'");
    }
    cases += " ;;\n";
  }
  return concat("#compdef warpbound\nlocal -a subcommands=(", listed, R"()
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
)",
                cases, "esac\n");
}

std::string fish_script(const std::vector<Usage>& commands) {
  const auto described = [](const std::string& text) { return concat(" -d '", replace_all(text, "'", "\\'"), "'\n"); };
  std::string script;
  for (const Usage& command : commands) {
    script += concat("complete -c warpbound -n __fish_use_subcommand -f -a ", command.name, described(command.summary));
    for (const Flag& flag : command.flags) {
      script += concat("complete -c warpbound -n '__fish_seen_subcommand_from ", command.name, "'");
      for (const std::string_view name : split(flag.names, ','))
        script += name.starts_with("--") ? concat(" -l ", name.substr(2)) : concat(" -s ", name.substr(1));
      if (flag.arity != Arity::none) script += takes_files(flag.long_name()) ? " -r" : " -x";
      if (choices().contains(flag.long_name())) script += concat(" -a '", choices().at(flag.long_name()), "'");
      script += described(flag.help);
    }
  }
  return script;
}

}  // namespace

std::string completion_script(Shell shell, const std::vector<Usage>& commands) {
  constexpr auto writers = enum_table<Shell, std::string (*)(const std::vector<Usage>&)>(
      {{Shell::bash, bash_script}, {Shell::zsh, zsh_script}, {Shell::fish, fish_script}});
  return writers[shell](commands);
}

}  // namespace warpbound

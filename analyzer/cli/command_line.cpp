#include <CLI/CLI.hpp>
#include <span>
#include <sstream>

#include "analyzer/cli/commands.hpp"
#include "analyzer/cli/console.hpp"
#include "models/base/strings.hpp"
#include "support/ending/termination.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

void declare(CLI::App& app, const Usage& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary)->footer("Examples:\n" + command.examples);
  parser->allow_extras();
  if (command.operands) {
    const int most = command.operands->arity == Arity::many ? CLI::detail::expected_max_vector_size : 1;
    parser->add_option(command.operands->names, command.operands->help)->expected(1, most)->allow_extra_args(most > 1);
  }
  for (const Flag& flag : command.flags) {
    CLI::Option* option = flag.arity == Arity::none
                              ? parser->add_flag(flag.names, std::as_const(flag.help))
                              : parser->add_option(flag.names, flag.help)->type_name(flag.value_name);
    option->group(flag.group)
        ->multi_option_policy(flag.arity == Arity::one ? CLI::MultiOptionPolicy::Throw
                                                       : CLI::MultiOptionPolicy::TakeAll);
  }
}

Arguments arguments_of(const CLI::App& parser, const Usage& command) {
  Arguments arguments;
  for (const Flag& flag : command.flags) {
    const CLI::Option* option = parser.get_option(flag.long_name());
    if (option->count() > 0) arguments.values[flag.long_name()] = option->results();
  }
  for (const std::string& extra : parser.remaining()) {
    if (extra.starts_with('-')) refuse_unknown_flag(command, extra.substr(0, extra.find('=')));
    throw InputError(concat(command.name, " does not expect '", extra, "'"));
  }
  if (command.operands) arguments.operands = parser.get_option(command.operands->names)->results();
  return arguments;
}

bool takes_value(const Usage& command, std::string_view name) {
  return std::any_of(command.flags.begin(), command.flags.end(), [&](const Flag& flag) {
    const std::vector<std::string_view> names = split(flag.names, ',');
    return flag.arity != Arity::none && std::find(names.begin(), names.end(), name) != names.end();
  });
}

// True for "--output", "-o" and "-vo"; false for "--output=x" and "-ox".
bool needs_next_word(const Usage& command, std::string_view word) {
  if (word.starts_with("--")) return takes_value(command, word);
  for (std::size_t at = 1; at < word.size(); ++at) {
    if (takes_value(command, std::string{'-', word[at]})) return at + 1 == word.size();
  }
  return false;
}

// How many of the words are for the parser. The rest must stay untouched by its flags and its list syntax.
std::size_t count_own_words(const std::vector<Subcommand>& commands, std::span<const char* const> words) {
  const std::size_t dashes = std::find(words.begin(), words.end(), std::string_view("--")) - words.begin();
  for (const Subcommand& command : commands) {
    if (!command.runs_program || dashes < 2 || command.usage.name != words[1]) continue;
    for (std::size_t at = 2; at < dashes; at += needs_next_word(command.usage, words[at]) ? 2 : 1) {
      if (words[at][0] != '-') return at;
    }
  }
  return dashes;
}

int parse_and_run(int argc, const char* const* argv) {
  const std::vector<Subcommand> commands = all_commands();
  CLI::App app(
      "warpbound tells whether a CUDA kernel is bandwidth-, compute- or latency-bound, why, and what a change would "
      "gain.",
      "warpbound");
  app.set_version_flag("--version", "warpbound " WARPBOUND_VERSION);
  app.require_subcommand(0, 1)->footer(
      "Examples:\n  warpbound analyze launches.json\n  warpbound profile -- python train.py\n"
      "  warpbound occupancy --arch sm_90 --block 256 --registers 64\n  warpbound analyze --help\n\n"
      "Exit status: 0 fine; 1 a gate failed or the launch is impossible; 2 bad usage or input;\n3 the machine lacks "
      "something.");
  app.get_formatter()->column_width(34);
  std::vector<std::string> names;
  for (const Subcommand& command : commands) {
    declare(app, command.usage);
    names.push_back(command.usage.name);
  }
  if (argc > 1 && argv[1][0] != '-') choose(argv[1], names, "command");
  const char* const* rest = argv + count_own_words(commands, {argv, argv + argc});
  try {
    app.parse(static_cast<int>(rest - argv), argv);
  } catch (const CLI::Success& success) {
    std::ostringstream text;
    app.exit(success, text);
    write_standard_output(text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  for (const Subcommand& command : commands) {
    if (!app.got_subcommand(command.usage.name)) continue;
    Arguments arguments = arguments_of(*app.get_subcommand(command.usage.name), command.usage);
    if (rest != argv + argc && *rest == std::string_view("--")) ++rest;
    arguments.operands.insert(arguments.operands.end(), rest, argv + argc);
    check_arguments(command.usage, arguments);
    return command.run(arguments);
  }
  std::cerr << app.help();
  return static_cast<int>(Failure::bad_input);
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const Error& error) {
    return report_failure(error);
  } catch (const std::bad_alloc&) {
    exit_out_of_memory();
  } catch (const std::exception& error) {
    return report_failure(MachineError(error.what()));
  }
}

}  // namespace warpbound

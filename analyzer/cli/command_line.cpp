#include <CLI/CLI.hpp>
#include <sstream>

#include "analyzer/cli/commands.hpp"
#include "analyzer/cli/console.hpp"
#include "models/base/strings.hpp"
#include "support/ending/termination.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

constexpr int kHelpColumn = 34;

// CLI11 takes the words of a command line in reverse order.
using ReversedWords = std::vector<std::string>;

// Returns false if the words ask for help or the version, which is then printed.
bool parse(
    CLI::App& app, ReversedWords words, const std::function<void()>& before_help = [] {}) {
  app.get_formatter()->column_width(kHelpColumn);
  try {
    app.parse(words);
    return true;
  } catch (const CLI::Success& success) {
    before_help();
    std::ostringstream text;
    app.exit(success, text);
    write_standard_output(text.str());
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
}

// CLI11 would split an operand such as "[a,b]" into a list, so operands are the words that it leaves over.
std::vector<std::string> operands_among(std::vector<std::string> leftover, const Usage& usage) {
  for (auto word = leftover.begin(); word != leftover.end(); ++word) {
    if (*word == "--") {
      leftover.erase(word);
      break;
    }
    if (word->size() > 1 && word->starts_with('-')) refuse_unknown_flag(usage, word->substr(0, word->find('=')));
    if (usage.wraps_program) break;
  }
  return leftover;
}

int run_subcommand(const Subcommand& command, ReversedWords words) {
  const Usage& usage = command.usage;
  CLI::App app(usage.summary, "warpbound " + usage.name);
  app.footer("Examples:\n" + usage.examples)->prefix_command(usage.wraps_program)->allow_extras();
  for (const Flag& flag : usage.flags) {
    CLI::Option* option = flag.arity == Arity::none ? app.add_flag(flag.names, std::as_const(flag.help))
                                                    : app.add_option(flag.names, flag.help)->type_name(flag.value_name);
    option->group(flag.group)
        ->multi_option_policy(flag.arity == Arity::one ? CLI::MultiOptionPolicy::Throw
                                                       : CLI::MultiOptionPolicy::TakeAll);
  }
  const auto describe_operands = [&] {
    if (!usage.operands) return;
    const int most = usage.operands->arity == Arity::many ? CLI::detail::expected_max_vector_size : 1;
    app.add_option(usage.operands->names, usage.operands->help)->expected(1, most)->allow_extra_args(most > 1);
  };
  if (!parse(app, std::move(words), describe_operands)) return 0;

  Arguments arguments{operands_among(app.remaining(), usage)};
  for (const Flag& flag : usage.flags) {
    if (app.count(flag.long_name()) > 0) arguments.values[flag.long_name()] = app[flag.long_name()]->results();
  }
  check_arguments(usage, arguments);
  return command.run(arguments);
}

// Without a command there is only the list of commands, or the version.
int run_without_command(const std::vector<Subcommand>& commands, ReversedWords words) {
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
  for (const Subcommand& command : commands) app.add_subcommand(command.usage.name, command.usage.summary);
  if (!parse(app, std::move(words))) return 0;
  std::cerr << app.help();
  return static_cast<int>(Failure::bad_input);
}

int parse_and_run(ReversedWords words) {
  const std::vector<Subcommand> commands = all_commands();
  // "--help analyze" means "analyze --help".
  if (words.size() >= 2 && (words.back() == "--help" || words.back() == "-h")) std::swap(words.end()[-2], words.back());
  if (words.empty() || words.back().starts_with('-')) return run_without_command(commands, std::move(words));
  std::vector<std::string> names;
  for (const Subcommand& command : commands) names.push_back(command.usage.name);
  const Subcommand& command = commands[choose(words.back(), names, "command")];
  words.pop_back();
  return run_subcommand(command, std::move(words));
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  try {
    return parse_and_run({std::reverse_iterator(argv + argc), std::reverse_iterator(argv + std::min(argc, 1))});
  } catch (const Error& error) {
    return report_failure(error);
  } catch (const std::bad_alloc&) {
    exit_out_of_memory();
  } catch (const std::exception& error) {
    return report_failure(MachineError(error.what()));
  }
}

}  // namespace warpbound

#include "analyzer/cli/commands.hpp"

#include <algorithm>

#include "analyzer/api/flags/shared_flags.hpp"
#include "analyzer/cli/completion.hpp"
#include "analyzer/cli/console.hpp"
#include "analyzer/cli/output.hpp"
#include "reports/json/format.hpp"
#include "support/ending/signal_forwarding.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

int run_reporting_command(const Command& command, const Arguments& arguments) {
  const Output output(command.usage, arguments);
  const Answer made = command.answer(arguments, {.program = own_program,
                                                 .progress = progress_bar(),
                                                 .warn = warn,
                                                 .shows_only_summary = output.is_only_summary()});
  int status = made.exit_status();
  try {
    if (!made.error || !made.report.runs.empty()) output.write(made.report);
    if (made.error) report_failure(*made.error);
  } catch (const Error& error) {
    status = report_failure(error);
  }
  // If a profiled program failed, its status outranks ours.
  return made.wait_status != 0 ? exit_like_child(made.wait_status) : status;
}

int print_schema(const Arguments& /*arguments*/) {
  write_standard_output(report_schema());
  return 0;
}

int print_completion(const Arguments& arguments) {
  if (arguments.operands.empty()) throw InputError("completion needs a shell: bash, zsh or fish");
  std::vector<Usage> usages;
  for (const Subcommand& command : all_commands()) usages.push_back(command.usage);
  write_standard_output(completion_script(parse_enum<Shell>(arguments.operands.front(), "shell"), usages));
  return 0;
}

}  // namespace

std::vector<Subcommand> all_commands() {
  std::vector<Subcommand> commands{
      {{.name = "schema",
        .summary = "Print the JSON Schema of reports",
        .examples = "  warpbound schema > report.schema.json"},
       print_schema},
      {{.name = "completion",
        .summary = "Print the script that completes commands and flags in a shell",
        .examples = "  source <(warpbound completion bash)\n  warpbound completion zsh > ~/.zfunc/_warpbound\n"
                    "  warpbound completion fish > ~/.config/fish/completions/warpbound.fish",
        .operands = Flag{"shell", "", "bash, zsh or fish"}},
       print_completion}};
  for (const Command& command : reporting_commands()) {
    commands.push_back({command.usage, std::bind_front(run_reporting_command, std::cref(command))});
    commands.back().usage.flags = joined({command.usage.flags, output_flags()});
  }
  std::ranges::sort(commands, {}, [](const Subcommand& command) { return command.usage.name; });
  return commands;
}

}  // namespace warpbound

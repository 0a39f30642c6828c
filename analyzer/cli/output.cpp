#include "analyzer/cli/output.hpp"

#include <unistd.h>

#include "analyzer/cli/console.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"
#include "support/input_files.hpp"
#include "support/process.hpp"

namespace warpbound {
namespace {

// An output may not replace an input. These inputs are known before the work; included files are known only after it.
void note_named_inputs(const Usage& usage, const Arguments& arguments) {
  if (usage.wraps_program && !arguments.operands.empty()) {
    if (const auto program = find_program(arguments.operands.front())) note_input(*program);
    note_input(STDIN_FILENO);
  }
  for (const std::string& operand : arguments.operands) {
    note_input(operand);
    // A profiled program may have a flag such as --config=FILE.
    if (contains(operand, "=")) note_input(operand.substr(operand.find('=') + 1));
  }
  for (const char* flag : {"--policy", "--baseline", "--device"}) {
    for (const std::string& value : arguments.all(flag)) note_input(value);
  }
}

}  // namespace

std::vector<Flag> output_flags() {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.emplace_back(format.name);
  return {{"--format", "FORMAT", "For standard output: " + join(names, ", "), Arity::one, "Output"},
          {"-o,--output", "FILE", "Also write this file, in the format of its extension; repeatable", Arity::many,
           "Output"},
          {"-v,--verbose", "", "Show everything", Arity::none, "Output"}};
}

Output::Output(const Usage& usage, const Arguments& arguments)
    : format_(&format_named(arguments.text("--format").value_or("text"))),
      verbose_(arguments.has("--verbose") || arguments.has("--sort")),  // A summary would not show the order.
      files_(arguments.all("--output")) {
  note_named_inputs(usage, arguments);
  for (const std::string& file : files_) {
    format_of_file(file);
    check_writable(file);
    refuse_to_replace_input(file);
  }
}

void Output::write(const Report& report) const {
  clear_progress_bar();
  std::optional<Error> failure;
  const auto succeeds = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (failure) report_failure(*failure);
      failure = error;
      return false;
    }
  };
  // All files are checked before any is written, since a new file may reuse the inode of a temporary input.
  std::vector<std::string> allowed = files_;
  std::erase_if(allowed, [&](const std::string& file) { return !succeeds([&] { refuse_to_replace_input(file); }); });
  for (const std::string& file : allowed)
    succeeds([&] { write_file(file, format_of_file(file).write(report, {.verbose = verbose_})); });
  write_standard_output(format_->write(report, {.colour = wants_colour(STDOUT_FILENO), .verbose = verbose_}));
  if (failure) throw Error(*failure);
}

}  // namespace warpbound

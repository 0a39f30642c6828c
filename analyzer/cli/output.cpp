#include "analyzer/cli/output.hpp"

#include <unistd.h>

#include <algorithm>

#include "analyzer/cli/console.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"

namespace warpbound {

std::vector<Flag> output_flags() {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.emplace_back(format.name);
  return {{"--format", "FORMAT", "For standard output: " + join(names, ", "), Arity::one, "Output"},
          {"-o,--output", "FILE", "Also write this file, in the format of its extension; repeatable", Arity::many,
           "Output"},
          {"-v,--verbose", "", "Show everything", Arity::none, "Output"}};
}

Output::Output(const Arguments& arguments)
    : format_(&format_named(arguments.has("--format") ? arguments.all("--format").back() : "text")),
      verbose_(arguments.has("--verbose")),
      files_(arguments.all("--output")) {
  std::vector<std::string> inputs = arguments.operands;
  for (const char* flag : {"--policy", "--baseline"}) {
    if (arguments.has(flag)) inputs.push_back(arguments.all(flag).back());
  }
  for (const std::string& file : files_) {
    format_of_file(file);
    check_writable(file);
    for (const std::string& input : inputs) {
      std::error_code ignored;
      if (std::filesystem::equivalent(file, input, ignored))
        throw InputError(concat("the output ", file, " would replace the input"));
    }
  }
}

void Output::write(const Report& report) const {
  clear_progress_bar();
  std::optional<Error> failure;
  for (const std::string& file : files_) {
    try {
      write_file(file, format_of_file(file).write(report, {.verbose = verbose_}));
    } catch (const Error& error) {
      if (failure) report_failure(*failure);
      failure = error;
    }
  }
  write_standard_output(format_->write(report, {.colour = wants_colour(STDOUT_FILENO), .verbose = verbose_}));
  if (failure) throw Error(*failure);
}

int launch_status(const Report& report) {
  const auto is_impossible = [](const KernelReport& kernel) { return !kernel.assessment.occupancy.problems.empty(); };
  return std::any_of(report.kernels.begin(), report.kernels.end(), is_impossible) ? static_cast<int>(Failure::rejected)
                                                                                  : 0;
}

}  // namespace warpbound

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/inputs/launch/launch_fields.hpp"
#include "models/base/errors.hpp"

// What a command declares and receives. Only command_line.cpp knows the parsing library.
namespace warpbound {

struct Flag {
  std::string names;  // "-o,--output"
  std::string value_name;
  std::string help;
  Arity arity = Arity::one;
  std::string group = "Options";

  // "--output"
  [[nodiscard]] std::string long_name() const { return names.substr(names.rfind(',') + 1); }
};

struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> values;  // by long name; only flags that were given

  [[nodiscard]] bool has(const std::string& flag) const { return values.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const {
    return has(flag) ? values.at(flag) : std::vector<std::string>{};
  }

  // `parse(text)` of the flag's value, if it was given. An error names the flag.
  template <class Parse>
  [[nodiscard]] auto get(const std::string& flag, Parse parse) const -> std::optional<decltype(parse(flag))> {
    if (!has(flag)) return std::nullopt;
    return with_context(flag, [&] { return parse(values.at(flag).back()); });
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::optional<Flag> operands;  // `names` is what the help calls them
  std::vector<Flag> flags;
  int (*run)(const Arguments& arguments);  // returns the exit status
  bool runs_program = false;               // its first operand names one, and every word after that is the program's
};

// Each NAME_command.cpp defines `Command NAME_command()`, and the build lists them here.
std::vector<Command> all_commands();

// For the Python package: prints the report of what it recorded in its own process, with these settings.
constexpr std::string_view kJudgeArgument = "--internal-judge";
int judge_for_package(const std::string& settings_text);

int run_command_line(int argc, const char* const* argv);

}  // namespace warpbound

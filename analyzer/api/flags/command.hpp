#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/api/requests.hpp"

// Declares the commands' flags, and turns their arguments into requests. The command line and the C interface both come
// through here, so they take the same flags and give the same errors.
namespace warpbound {

struct Flag {
  std::string names;  // "-o,--output"
  std::string value_name;
  std::string help;
  Arity arity = Arity::one;
  std::string group = "Options";

  [[nodiscard]] std::string long_name() const { return long_name_of(names); }
};

struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> values;  // The flags that were given, by their long names.

  [[nodiscard]] bool has(const std::string& flag) const { return values.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const {
    return has(flag) ? values.at(flag) : std::vector<std::string>{};
  }

  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const {
    return has(flag) ? std::optional(values.at(flag).back()) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::filesystem::path> input() const {
    return operands.empty() ? std::nullopt : std::optional<std::filesystem::path>(operands.front());
  }

  // Parses the flag's value, if it was given. An error names the flag.
  template <class Parse>
  [[nodiscard]] auto get(const std::string& flag, Parse parse) const -> std::optional<decltype(parse(flag))> {
    if (!has(flag)) return std::nullopt;
    return with_context(flag, [&] { return parse(values.at(flag).back()); });
  }
};

struct Usage {
  std::string name;
  std::string summary;
  std::string examples;
  std::optional<Flag> operands;  // Its `names` is what the help calls the operands.
  std::vector<Flag> flags;
  bool wraps_program = false;  // The first operand names a program, and every later word belongs to that program.
};

// Refuses flags and operands that the command does not take, or not so many of.
void check_arguments(const Usage& usage, const Arguments& arguments);
[[noreturn]] void refuse_unknown_flag(const Usage& usage, const std::string& flag);

// What the command line or the C interface provides to a command.
struct Client {
  // It finds the `warpbound` program, which also serves as the GPU's worker.
  std::function<std::filesystem::path()> program;
  Progress progress;
  std::function<void(const std::string& warning)> warn;
  bool shows_only_summary = false;  // The report may then leave out what a summary in text does not show.
};

struct Command {
  Usage usage;
  Answer (*answer)(const Arguments& arguments, const Client& client);
};

// Each NAME_command.cpp defines `Command NAME_command()`, and the build lists them here.
const std::vector<Command>& reporting_commands();

// Makes an error or a warning safe to show. Its line breaks stay, and no other control character does.
std::string printable_message(std::string_view message);

}  // namespace warpbound

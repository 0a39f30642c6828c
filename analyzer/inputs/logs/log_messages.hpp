#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpbound {

// What ptxas or nvlink said in one line, without what build tools, terminals and CI put around it.
struct LogLine {
  // `gap` is another program's line, and its message says what the log therefore lacks. A `failure` is a gap that shows
  // a failed build, and a `command` is a line that runs the compiler.
  enum class Kind { entry, properties, frame, usage, new_file, compile_time, remark, other, gap, failure, command };

  std::int64_t number = 0;
  std::string stream;  // The project, step or job, whose lines may alternate with those of others.
  bool from_linker = false;
  std::string level = "info";  // This is info, warning, error or fatal.
  std::string message;
  Kind kind = Kind::other;
  bool unterminated = false;  // The log ends in it, with no line end.
};

// Where a message begins within a line.
struct MessageStart {
  std::size_t prefix_end = 0;
  std::size_t text_begin = 0;
  bool from_linker = false;
  std::string_view level = "info";
};

// Finds the first message in a line. A line holds several where line ends were lost.
std::optional<MessageStart> find_message(std::string_view line);

// Finds a message that names no tool. The driver's linker prints only "info    : ", and people leave out even that.
std::optional<MessageStart> find_bare_message(std::string_view line);

// Finds the figures of a stack frame, which ptxas prints without its name.
std::optional<std::size_t> find_frame(std::string_view line);

LogLine::Kind kind_of_message(const LogLine& line);

// Says whether more must follow, as where a line was wrapped or cut. `packed` is its message without spaces.
bool is_unfinished(const LogLine& line, std::string_view packed);

// Returns the function that an entry, a line of properties or a remark is about, or "" if it names none.
std::string function_named_by(const LogLine& line);

// Returns an entry's architecture, such as sm_90, or "" if it names none.
std::string arch_named_by(const LogLine& entry);

bool warns_of_unbounded_stack(std::string_view packed);

}  // namespace warpbound

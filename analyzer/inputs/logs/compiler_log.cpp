#include "analyzer/inputs/logs/compiler_log.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analyzer/inputs/logs/compile_command.hpp"
#include "analyzer/inputs/logs/log_lines.hpp"
#include "analyzer/inputs/logs/log_records.hpp"
#include "analyzer/inputs/logs/pasted_text.hpp"

namespace warpbound {
namespace {

// No build has more compilers writing into one stream at once, so older open records must have been cut off.
constexpr std::size_t kMostOpenRecords = 256;
constexpr std::string_view kInterleaved =
    "Its lines alternate with another compiler's, so their figures may be swapped: build with make -O or with Ninja.";
constexpr std::string_view kUnnamed = "(unnamed kernel)";

class LogReader {
 public:
  explicit LogReader(std::string assumed_arch) : records_(std::move(assumed_arch)) {}

  void take(const LogLine& line) {
    using enum LogLine::Kind;
    if (line.kind == gap) return records_.add_gap(concat("line ", line.number, ": ", line.message));
    if (line.kind == failure) return records_.add_failure(line.number, line.message);
    Stream& stream = streams_[line.stream];
    if (line.kind == command) return follow(stream, compile_command_in(line.message).value_or(CompileCommand{}));
    settle_callee(stream, line.kind);
    if (line.kind == remark) {
      stream.warned_of_debug |= contains(line.message, "Conflicting options --device-debug");
      records_.add_remark(line);
    } else if (line.from_linker) {
      take_from_linker(stream, line);
    } else {
      take_from_assembler(stream, line);
    }
    if (line.kind != frame && line.kind != usage && is_cut(line))
      records_.add_gap(concat("line ", line.number, " is cut short"));
    ends_in_linker_ = line.from_linker;
    ends_in_properties_ = line.kind == properties;
  }

  CompilerLog finish() {
    for (auto& [name, stream] : streams_) {
      settle_callee(stream, LogLine::Kind::other);
      forget_linked_name(stream);
    }
    if (ends_in_properties_) records_.add_gap("the log ends between a function's name and its figures");
    if (ends_in_linker_) records_.doubt_those_left_unlinked();
    return records_.finish();
  }

 private:
  struct OpenRecord {
    std::size_t record = 0;
    std::string packed_name;
    std::int64_t since = 0;  // How many records had been closed when this one opened.
    int largest_callee_frame = 0;
    // A function whose frame is used as the kernel's until the kernel's own appears.
    std::optional<LoggedFunction> stand_in;
  };
  struct Function {
    std::string name;
    bool overtaken = false;  // Another function's frame came first, and may really have been this one's.
    std::optional<std::size_t> overtaker;
    LoggedFigures frame;
  };
  struct Caller {
    std::size_t record = 0;
    std::int64_t callee_bytes = 0;  // The stack that is left for callees after its own frame.
  };
  struct Stream {
    std::int64_t file = 0;
    std::vector<OpenRecord> open;      // These wait for their "Used" line, which goes to the last one.
    std::vector<Function> described;   // These wait for their frame's line.
    std::optional<Function> headless;  // The last function with no open record: a callee, or an excerpt's kernel.
    // Closed records that are not yet known to be interleaved, each paired with its number in the order of closing.
    std::vector<std::pair<std::int64_t, std::size_t>> undoubted;
    std::optional<Caller> caller;          // The last kernel, whose callees follow it.
    std::optional<LoggedFunction> callee;  // It is held until the next line shows whose callee it is.
    std::string linked_name;
    bool debug_command = false;
    bool has_record_since_command = false;
    bool warned_of_debug = false;  // The warning comes before the first line of the file that it is about.
    bool debug_file = false;
  };

  // A parallel build echoes several commands before the first one's records, so any of them counts.
  void follow(Stream& stream, const CompileCommand& command) {
    if (std::exchange(stream.has_record_since_command, false)) stream.debug_command = false;
    stream.debug_command |= command.debug;
    if (command.relocatable) records_.expect_linker();
  }

  static bool is_cut(const LogLine& line) {
    using enum LogLine::Kind;
    const std::string packed = without_spaces(line.message);
    if (is_unfinished(line, packed)) return true;
    const bool looks_whole = line.kind == compile_time ? contains(packed, "ms")
                             : line.kind == remark     ? contains(packed, "determined") || packed.ends_with('.')
                                                       : line.kind != other;
    return line.unterminated && !looks_whole;
  }

  static LoggedFigures figures_in(const LogLine& line) {
    LoggedFigures figures = read_figures(line.message);
    if (figures.absurd) throw InputError(concat("'", *figures.absurd, "' is no amount that a kernel can have"));
    return figures;
  }

  void doubt_if_cut(std::size_t record, const LogLine& line, const LoggedFigures& figures) {
    if (figures.ending != LoggedFigures::Ending::whole) {
      records_.doubt(record, concat("Its figures in line ", line.number, " are cut short or garbled."));
    } else if (line.kind == LogLine::Kind::usage && line.unterminated && !figures.reaches_shared()) {
      records_.doubt(record,
                     "The log ends where its stack or shared memory may follow; if it is whole, end its last line.");
    }
  }

  void take_from_assembler(Stream& stream, const LogLine& line) {
    switch (line.kind) {
      case LogLine::Kind::new_file:
        stream.file = ++files_;
        stream.debug_file = std::exchange(stream.warned_of_debug, false);
        stream.caller.reset();
        stream.headless.reset();
        break;
      case LogLine::Kind::entry: return open(stream, line);
      case LogLine::Kind::properties: return describe(stream, function_named_by(line));
      case LogLine::Kind::frame: return add_frame(stream, line);
      case LogLine::Kind::usage: return close(stream, line);
      default: break;
    }
  }

  void forget_linked_name(Stream& stream) {
    if (!stream.linked_name.empty())
      records_.add_gap(concat("the linker's record of ", std::exchange(stream.linked_name, ""), " is cut off"));
  }

  void take_from_linker(Stream& stream, const LogLine& line) {
    if (line.kind == LogLine::Kind::properties) {
      forget_linked_name(stream);
      stream.linked_name = function_named_by(line);
    }
    if (line.kind != LogLine::Kind::usage) return;
    const LoggedFigures figures = figures_in(line);
    if (!figures.registers || stream.linked_name.empty())
      return records_.add_gap(concat("line ", line.number, ": the linker's figures lack their name or registers"));
    for (const std::size_t record : records_.link(std::exchange(stream.linked_name, ""), figures))
      doubt_if_cut(record, line, figures);
  }

  void open(Stream& stream, const LogLine& line) {
    const std::string name = function_named_by(line);
    if (stream.open.size() == kMostOpenRecords) stream.open.erase(stream.open.begin());
    const std::size_t record =
        records_.add(name.empty() ? std::string(kUnnamed) : name, arch_named_by(line), stream.file);
    stream.open.push_back({record, without_spaces(name), closed_});
    stream.caller.reset();
    stream.headless.reset();
  }

  void describe(Stream& stream, const std::string& name) {
    if (stream.described.size() == kMostOpenRecords) stream.described.erase(stream.described.begin());
    stream.described.push_back({name});
    records_.add_function(name);
    if (stream.open.empty()) stream.headless = stream.described.back();
  }

  static void set_frame(Resources& resources, const LoggedFigures& frame) {
    resources.stack_bytes = frame.frame_bytes;
    resources.spill_store_bytes = frame.spill_store_bytes;
    resources.spill_load_bytes = frame.spill_load_bytes;
  }

  // The frames of callees stand before, after and inside a kernel's record.
  void add_frame(Stream& stream, const LogLine& line) {
    Function function;
    if (!stream.described.empty()) {
      function = std::move(stream.described.back());
      stream.described.pop_back();
    } else if (stream.open.size() == 1 && !records_.kernel(stream.open.back().record).resources.stack_bytes) {
      function.name = stream.open.back().packed_name;
    } else {
      records_.add_gap(concat("line ", line.number, ": a stack frame has no function's name before it"));
    }
    function.frame = figures_in(line);
    const std::string packed_name = without_spaces(function.name);
    const auto owner = std::find_if(stream.open.rbegin(), stream.open.rend(),
                                    [&](const OpenRecord& each) { return each.packed_name == packed_name; });
    const auto record = owner == stream.open.rend() ? std::nullopt : std::optional(owner->record);
    if (function.overtaker) records_.doubt(*function.overtaker, kInterleaved);
    if (!stream.described.empty()) {
      stream.described.back().overtaken = true;
      stream.described.back().overtaker = record;
    }
    if (!record) return add_callee(stream, line, std::move(function));
    if (function.overtaken) records_.doubt(*record, kInterleaved);
    if (auto callee = std::exchange(owner->stand_in, std::nullopt)) records_.add_callee(std::move(*callee));
    set_frame(records_.kernel(*record).resources, function.frame);
    doubt_if_cut(*record, line, function.frame);
    std::rotate(stream.open.rbegin(), owner, owner + 1);
  }

  void add_callee(Stream& stream, const LogLine& line, Function function) {
    if (function.frame.ending != LoggedFigures::Ending::whole)
      records_.add_gap(concat("line ", line.number, " is cut short"));
    const int bytes = function.frame.frame_bytes.value_or(0);
    LoggedFunction callee{function.name, bytes, function.frame.spill_store_bytes.value_or(0), stream.file};
    if (stream.open.empty()) {
      stream.callee = std::move(callee);
      stream.headless = std::move(function);
      return;
    }
    OpenRecord& open = stream.open.back();
    callee.caller = open.record;
    if (Resources& waiting = records_.kernel(open.record).resources; !waiting.stack_bytes) {
      // A kernel's own frame comes first, though a web page may have garbled its name. A frame under its exact name
      // replaces this one.
      set_frame(waiting, function.frame);
      open.stand_in = std::move(callee);
    } else {
      open.largest_callee_frame = std::max(open.largest_callee_frame, bytes);
      records_.add_callee(std::move(callee));
    }
  }

  // A function with its own compile time was compiled by itself, so it is not the last kernel's callee. One with a
  // "Used" line is a kernel whose entry the excerpt lacks.
  void settle_callee(Stream& stream, LogLine::Kind next) {
    std::optional<LoggedFunction> callee = std::exchange(stream.callee, std::nullopt);
    if (!callee) return;
    callee->compiled_alone = next == LogLine::Kind::compile_time;
    if (callee->compiled_alone || next == LogLine::Kind::usage) stream.caller.reset();
    if (stream.caller) {
      callee->caller = stream.caller->record;
      // Without -G or -rdc, ptxas does not warn of recursion. It only leaves such callees out of the total.
      if (callee->frame_bytes > stream.caller->callee_bytes)
        records_.kernel(stream.caller->record).resources.unbounded_stack = true;
    }
    if (next != LogLine::Kind::usage) records_.add_callee(std::move(*callee));
  }

  void open_excerpt(Stream& stream, const LogLine& line) {
    const Function function = std::exchange(stream.headless, std::nullopt).value_or(Function{});
    const std::size_t record =
        records_.add(function.name.empty() ? std::string(kUnnamed) : function.name, "", stream.file);
    set_frame(records_.kernel(record).resources, function.frame);
    stream.open.push_back({.record = record, .since = closed_});
    if (!function.name.empty() && stream.described.size() == 1) stream.described.clear();
    if (!std::exchange(is_excerpt_, true))
      records_.add_gap(concat("the log is an excerpt: no 'Compiling entry function' stands before line ", line.number));
  }

  void close(Stream& stream, const LogLine& line) {
    const LoggedFigures figures = figures_in(line);
    if (!figures.registers) return records_.add_gap(concat("line ", line.number, " is cut short"));
    if (stream.open.empty()) open_excerpt(stream, line);
    const OpenRecord closed = std::move(stream.open.back());
    stream.open.pop_back();
    Resources& resources = records_.kernel(closed.record).resources;
    resources.registers = figures.registers;
    resources.barriers = figures.barriers;
    if (figures.ending == LoggedFigures::Ending::whole || figures.reaches_shared())
      resources.static_shared_bytes = figures.shared_bytes.value_or(0);
    // People who edit a log sometimes move the spills into this line.
    if (figures.spill_store_bytes) resources.spill_store_bytes = figures.spill_store_bytes;
    if (figures.spill_load_bytes) resources.spill_load_bytes = figures.spill_load_bytes;
    resources.debug_build = stream.debug_command || stream.debug_file;
    stream.has_record_since_command = true;
    const std::int64_t own_frame = resources.stack_bytes.value_or(0);
    records_.set_own_frame(closed.record, own_frame);
    if (figures.total_stack_bytes) resources.stack_bytes = figures.total_stack_bytes;
    stream.caller = {closed.record, std::max<std::int64_t>(0, resources.stack_bytes.value_or(0) - own_frame)};
    resources.unbounded_stack = closed.largest_callee_frame > stream.caller->callee_bytes;
    doubt_if_cut(closed.record, line, figures);
    doubt_overlaps(stream, closed);
  }

  // When records were open together, any of them may have got another's "Used" line.
  void doubt_overlaps(Stream& stream, const OpenRecord& closed) {
    auto& earlier = stream.undoubted;
    while (!earlier.empty() && earlier.back().first >= closed.since) {
      records_.doubt(earlier.back().second, kInterleaved);
      records_.doubt(closed.record, kInterleaved);
      earlier.pop_back();
    }
    earlier.emplace_back(closed_++, closed.record);
  }

  LogRecords records_;
  std::map<std::string, Stream> streams_;
  std::int64_t files_ = 0;
  std::int64_t closed_ = 0;
  bool is_excerpt_ = false;
  bool ends_in_linker_ = false;
  bool ends_in_properties_ = false;
};

}  // namespace

CompilerLog read_compiler_log(std::string_view text, const std::string& assumed_arch) {
  LogReader reader(assumed_arch);
  visit_log_lines(text,
                  [&](const LogLine& line) { with_context(concat("line ", line.number), [&] { reader.take(line); }); });
  return reader.finish();
}

}  // namespace warpbound

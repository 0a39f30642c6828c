#include "analyzer/inputs/logs/compiler_log.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "analyzer/inputs/logs/log_lines.hpp"
#include "models/data/architecture.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
// More compilers than this do not write into one stream at once; older records were cut off.
constexpr std::size_t kMostOpenRecords = 256;
constexpr std::string_view kInterleaved =
    "Its lines alternate with another compiler's, so their figures may be swapped: build with make -O or with Ninja.";

// The number before `unit`. CUDA 3 prints sums: "48+16 bytes smem".
std::optional<int> amount(std::string_view message, std::string_view unit) {
  constexpr std::int64_t most = 1 << 30;
  const std::size_t end = message.find(unit);
  if (end == kNowhere) return std::nullopt;
  std::string_view digits = message.substr(0, end);
  digits.remove_prefix(digits.find_last_not_of("0123456789+") + 1);
  if (digits.empty()) return std::nullopt;
  std::int64_t sum = 0;
  for (const std::string_view term : split(digits, '+')) {
    int value = 0;
    if (std::from_chars(term.data(), term.data() + term.size(), value).ec != std::errc() || sum + value > most)
      throw InputError(concat("'", digits.substr(0, 40), unit, "' is no amount that a kernel can have"));
    sum += value;
  }
  return static_cast<int>(sum);
}

std::string_view after(std::string_view text, std::string_view start) {
  const std::size_t at = text.find(start);
  return at == kNowhere ? "" : text.substr(at + start.size());
}

std::string_view before(std::string_view text, std::string_view end) { return text.substr(0, text.find(end)); }

// Up to the last quote, since a demangled name may have quotes of its own.
std::string_view quoted(std::string_view text) {
  text = after(text, "'");
  return text.substr(0, text.rfind('\''));
}

class LogReader {
 public:
  explicit LogReader(std::string assumed_arch) : assumed_arch_(std::move(assumed_arch)) {}

  void take(const LogLine& line) {
    const std::string_view message = line.message;
    Stream& stream = streams_[line.stream];
    if (line.level != "info" || message.starts_with("(C") || contains(message, "Performance Loss")) {
      add_remark(line);
    } else if (line.from_linker) {
      if (message.starts_with("Function properties for")) stream.linked_name = quoted(message);
      if (amount(message, " register") && !stream.linked_name.empty())
        link(std::exchange(stream.linked_name, ""), message);
    } else if (message.starts_with("Compiling entry function")) {
      const std::size_t target = message.rfind(" for '");
      open(stream, quoted(message.substr(0, target)), target == kNowhere ? "" : quoted(message.substr(target)));
    } else if (message.starts_with("Function properties for ")) {
      stream.described.emplace_back(trim(after(message, " for ")));
    } else if (contains(message, " bytes stack frame")) {
      add_frame(stream, message);
    } else if (message.starts_with("Used ") && amount(message, " register")) {
      close(stream, message);
    }
  }

  CompilerLog finish() {
    for (const auto& [name, remarks] : waiting_remarks_) {
      const auto known = records_named_.find(name);
      for (const std::string& remark : remarks)
        add_note(known == records_named_.end() ? log_.notes : notes_of(known->second.back()), remark);
    }
    const auto is_cut_off = [](const LoggedKernel& record) { return !record.kernel.resources.registers; };
    for (const LoggedKernel& record : log_.records) {
      if (is_cut_off(record))
        add_note(log_.notes, concat("The record of ", record.kernel.symbol, " is cut off before its registers."));
    }
    std::erase_if(log_.records, is_cut_off);
    return std::move(log_);
  }

 private:
  struct Stream {
    std::vector<std::size_t> open;       // records that wait for their "Used" line; the last one gets it
    std::vector<std::string> described;  // functions that wait for their frame's line
    std::optional<std::size_t> last_closed;
    std::string linked_name;
  };

  std::vector<std::string>& notes_of(std::size_t record) { return log_.records[record].kernel.notes; }

  static void add_note(std::vector<std::string>& notes, std::string_view note) {
    constexpr std::size_t most = 50;
    if (notes.size() >= most || std::find(notes.begin(), notes.end(), note) != notes.end()) return;
    notes.emplace_back(notes.size() + 1 < most ? note : "The log has more messages than these.");
  }

  std::size_t add_record(std::string_view name, std::string_view arch) {
    const std::size_t index = log_.records.size();
    LoggedKernel record{std::string(arch.empty() ? assumed_arch_ : arch), {.symbol = std::string(name)}};
    if (auto waiting = waiting_remarks_.extract(record.kernel.symbol))
      record.kernel.notes = std::move(waiting.mapped());
    records_named_[record.kernel.symbol].push_back(index);
    log_.records.push_back(std::move(record));
    return index;
  }

  // Warnings come before the records that they are about.
  void add_remark(const LogLine& line) {
    std::string_view name = quoted(line.message.substr(std::min(line.message.size(), line.message.find("unction '"))));
    if (name.empty()) name = before(after(line.message, " for entry "), " ");
    add_note(name.empty() ? log_.notes : waiting_remarks_[std::string(name)],
             concat(line.from_linker ? "nvlink " : "ptxas ", line.level, ": ", line.message));
  }

  void open(Stream& stream, std::string_view name, std::string_view arch) {
    if (stream.open.size() == kMostOpenRecords) stream.open.erase(stream.open.begin());
    stream.open.push_back(add_record(name, arch));
    if (!arch.empty()) compiled_archs_.emplace(arch);
  }

  // The frames of callees stand before, after and inside a kernel's record, and are passed over.
  void add_frame(Stream& stream, std::string_view message) {
    if (stream.described.empty()) return;
    const auto owner = std::find_if(stream.open.rbegin(), stream.open.rend(), [&](std::size_t index) {
      return log_.records[index].kernel.symbol == stream.described.back();
    });
    stream.described.pop_back();
    if (owner == stream.open.rend()) return;
    Resources& resources = log_.records[*owner].kernel.resources;
    resources.stack_bytes = amount(message, " bytes stack frame");
    resources.spill_store_bytes = amount(message, " bytes spill stores");
    resources.spill_load_bytes = amount(message, " bytes spill loads");
    std::rotate(stream.open.rbegin(), owner, owner + 1);
  }

  void close(Stream& stream, std::string_view message) {
    if (stream.open.empty()) {
      add_note(log_.notes, "Some figures have no line 'Compiling entry function' before them, and are left out.");
      return;
    }
    const std::size_t index = stream.open.back();
    stream.open.pop_back();
    Resources& resources = log_.records[index].kernel.resources;
    resources.registers = amount(message, " register");
    resources.barriers = amount(message, " barrier");
    resources.static_shared_bytes = amount(message, " bytes smem").value_or(0);
    if (const auto total = amount(message, " bytes cumulative stack size")) resources.stack_bytes = total;
    // A later record was closed while this one was open.
    if (stream.last_closed > index) {
      add_note(notes_of(index), kInterleaved);
      add_note(notes_of(*stream.last_closed), kInterleaved);
    }
    stream.last_closed = index;
  }

  // nvlink names the architecture only when it links for several.
  std::string arch_of_link(const std::string& name, std::string_view message) {
    const std::string_view target = before(after(message, "(target: "), ")");
    if (!target.empty()) return std::string(target);
    if (const auto known = records_named_.find(name); known != records_named_.end())
      return log_.records[known->second.back()].arch;
    return compiled_archs_.size() == 1 ? *compiled_archs_.begin() : assumed_arch_;
  }

  // The linker's figures count the callees, so they replace the assembler's.
  void link(const std::string& name, std::string_view message) {
    const std::string arch = arch_of_link(name, message);
    const std::vector<std::size_t>& named = records_named_[name];
    std::size_t& already_linked = linked_so_far_[{name, arch}];
    std::vector<std::size_t> replaced;
    for (std::size_t at = already_linked; at < named.size(); ++at) {
      if (log_.records[named[at]].arch == arch) replaced.push_back(named[at]);
    }
    if (replaced.empty()) replaced.push_back(add_record(name, arch));
    already_linked = named.size();
    for (const std::size_t index : replaced) {
      Resources& resources = log_.records[index].kernel.resources;
      resources.registers = amount(message, " register");
      resources.static_shared_bytes =
          without_reserved_shared(amount(message, " bytes smem").value_or(0), compute_capability(arch));
      if (const auto barriers = amount(message, " barrier")) resources.barriers = barriers;
      if (const auto stack = amount(message, " stack")) resources.stack_bytes = stack;
    }
  }

  std::string assumed_arch_;
  CompilerLog log_;
  std::map<std::string, Stream> streams_;
  std::set<std::string, std::less<>> compiled_archs_;
  std::map<std::string, std::vector<std::size_t>> records_named_;
  std::map<std::pair<std::string, std::string>, std::size_t> linked_so_far_;  // of records_named_, by name and arch
  std::map<std::string, std::vector<std::string>> waiting_remarks_;
};

}  // namespace

CompilerLog read_compiler_log(std::string_view text, const std::string& assumed_arch) {
  LogReader reader(assumed_arch);
  visit_log_lines(text,
                  [&](const LogLine& line) { with_context(concat("line ", line.number), [&] { reader.take(line); }); });
  return reader.finish();
}

}  // namespace warpbound

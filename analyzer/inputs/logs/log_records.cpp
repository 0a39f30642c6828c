#include "analyzer/inputs/logs/log_records.hpp"

#include <algorithm>

#include "analyzer/inputs/logs/pasted_text.hpp"
#include "models/base/lists.hpp"
#include "models/data/architecture.hpp"

namespace warpbound {
namespace {

constexpr std::int64_t kNoFile = -1;

void add_sentence(std::vector<std::string>& sentences, const std::string& sentence) {
  constexpr std::size_t most = 50;
  if (sentences.size() < most) add_once(sentences, sentence);
  if (sentences.size() == most) sentences.back() = "The log has more messages than these.";
}

std::string remark_text(const LogLine& line) {
  return concat(line.from_linker ? "nvlink " : "ptxas ", line.level, ": ", line.message);
}

bool is_failure(const LogLine& line) { return line.level == "error" || line.level == "fatal"; }

}  // namespace

std::size_t LogRecords::add(const std::string& name, const std::string& arch, std::int64_t file) {
  const std::size_t record = log_.records.size();
  log_.records.push_back({arch.empty() ? assumed_arch_ : arch, {.symbol = name}});
  places_.push_back({file});
  records_named_[name].push_back(record);
  if (!arch.empty() && file != kNoFile) compiled_archs_.insert(arch);
  if (const auto waiting = waiting_remarks_.extract(name)) apply_remarks(waiting.mapped(), record);
  return record;
}

void LogRecords::apply_remarks(const std::vector<LogLine>& remarks, std::size_t record) {
  for (const LogLine& remark : remarks) {
    add_sentence(kernel(record).notes, remark_text(remark));
    if (is_failure(remark) && !kernel(record).error) kernel(record).error = remark_text(remark);
  }
}

// Warnings come before the records that they are about.
void LogRecords::add_remark(const LogLine& line) {
  const std::string name = function_named_by(line);
  if (is_failure(line)) add_failure(line.number, remark_text(line));
  if (warns_of_unbounded_stack(without_spaces(line.message))) unbounded_.insert(name);
  if (!name.empty()) {
    waiting_remarks_[name].push_back(line);
  } else if (!is_failure(line)) {
    add_sentence(log_.notes, remark_text(line));
  }
}

void LogRecords::add_gap(const std::string& why) { add_sentence(log_.unread, why); }

void LogRecords::add_failure(std::int64_t line, std::string_view words) {
  log_.build_failed = true;
  add_gap(concat("line ", line, ": the build failed: ", words));
}

void LogRecords::doubt(std::size_t record, std::string_view why) {
  if (!kernel(record).unread) kernel(record).unread = why;
}

// nvlink names the architecture only when it links for several.
std::string LogRecords::arch_of_link(const std::string& name, const LoggedFigures& figures) {
  if (!figures.target.empty()) return figures.target;
  if (const auto known = records_named_.find(name); known != records_named_.end())
    return log_.records[known->second.back()].arch;
  return compiled_archs_.size() == 1 ? *compiled_archs_.begin() : assumed_arch_;
}

// The linker's figures count the callees, so they replace the assembler's.
std::vector<std::size_t> LogRecords::link(const std::string& name, const LoggedFigures& figures) {
  const std::string arch = arch_of_link(name, figures);
  const std::vector<std::size_t>& named = records_named_[name];
  std::size_t& already_linked = linked_so_far_[{name, arch}];
  std::vector<std::size_t> replaced;
  for (std::size_t at = already_linked; at < named.size(); ++at) {
    if (log_.records[named[at]].arch == arch) replaced.push_back(named[at]);
  }
  if (replaced.empty()) replaced.push_back(add(name, arch, kNoFile));
  already_linked = named.size();
  for (const std::size_t record : replaced) {
    Resources& resources = kernel(record).resources;
    resources.registers = figures.registers;
    resources.static_shared_bytes = without_reserved_shared(figures.shared_bytes.value_or(0), compute_capability(arch));
    if (!figures.shared_bytes && figures.ending != LoggedFigures::Ending::whole) resources.static_shared_bytes.reset();
    if (figures.barriers) resources.barriers = figures.barriers;
    if (figures.total_stack_bytes) {
      resources.stack_bytes = figures.total_stack_bytes;
      resources.unbounded_stack = false;  // The linker would have warned of an unbounded stack.
    }
    resources.from_linker = true;
    linked_.insert(record);
  }
  return replaced;
}

void LogRecords::doubt_those_left_unlinked() {
  std::set<std::int64_t> linked_files;
  for (const std::size_t record : linked_) linked_files.insert(places_[record].file);
  for (std::size_t record = 0; record < places_.size(); ++record) {
    if (linked_files.contains(places_[record].file) && !linked_.contains(record))
      doubt(record, "The log ends before the linker's figures for it, which count the functions that it calls.");
  }
}

// A debug build keeps functions that nothing calls.
bool LogRecords::lacks_linker() const {
  const auto is_debug = [](const LoggedKernel& record) { return record.kernel.resources.debug_build; };
  if (!linked_.empty() || log_.records.empty() || callees_.empty()) return false;
  return expects_linker_ || (std::none_of(log_.records.begin(), log_.records.end(), is_debug) &&
                             has_uncounted_function(callees_, places_, log_.records));
}

CompilerLog LogRecords::finish() {
  for (const auto& [name, remarks] : waiting_remarks_) {
    if (const auto known = records_named_.find(name); known != records_named_.end()) {
      apply_remarks(remarks, known->second.back());
      continue;
    }
    for (const LogLine& remark : remarks) {
      if (!is_failure(remark)) add_sentence(log_.notes, remark_text(remark));
    }
    if (!functions_.contains(name))
      add_gap(concat("line ", remarks.front().number, " speaks of ", name, ", which has no record"));
  }
  for (LoggedKernel& record : log_.records) {
    CompiledKernel& each = record.kernel;
    each.resources.unbounded_stack |= unbounded_.contains(each.symbol);
    if (!each.resources.registers) add_gap(concat("the record of ", each.symbol, " is cut off before its registers"));
  }
  add_callee_spills(callees_, places_, log_.records);
  if (lacks_linker())
    add_gap(
        "the figures of separately compiled code (-rdc) leave out callees, and the linker's are missing: link with "
        "-Xnvlink -v");
  std::erase_if(log_.records, [](const LoggedKernel& record) { return !record.kernel.resources.registers; });
  return std::move(log_);
}

}  // namespace warpbound

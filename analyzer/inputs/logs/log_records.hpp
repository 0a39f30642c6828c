#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/inputs/logs/compiler_log.hpp"
#include "analyzer/inputs/logs/log_messages.hpp"
#include "analyzer/inputs/logs/logged_callees.hpp"
#include "analyzer/inputs/logs/logged_figures.hpp"

namespace warpbound {

// Collects a log's records, and attaches the remarks and the linker's figures, which refer to a record by name.
class LogRecords {
 public:
  explicit LogRecords(std::string assumed_arch) : assumed_arch_(std::move(assumed_arch)) {}

  // `file` tells apart the runs of the assembler.
  std::size_t add(const std::string& name, const std::string& arch, std::int64_t file);
  CompiledKernel& kernel(std::size_t record) { return log_.records[record].kernel; }
  void add_function(const std::string& name) { functions_.insert(name); }
  void add_callee(LoggedFunction function) { callees_.push_back(std::move(function)); }
  void set_own_frame(std::size_t record, std::int64_t bytes) { places_[record].own_frame_bytes = bytes; }
  void expect_linker() { expects_linker_ = true; }
  void add_failure(std::int64_t line, std::string_view words);
  void add_remark(const LogLine& line);
  void add_gap(const std::string& why);
  // Marks a record as unreliable. Only the first reason is kept.
  void doubt(std::size_t record, std::string_view why);
  // Returns the records whose figures it replaced.
  std::vector<std::size_t> link(const std::string& name, const LoggedFigures& figures);
  // This is for a log that ends among the linker's lines.
  void doubt_those_left_unlinked();
  CompilerLog finish();

 private:
  [[nodiscard]] bool lacks_linker() const;
  std::string arch_of_link(const std::string& name, const LoggedFigures& figures);
  void apply_remarks(const std::vector<LogLine>& remarks, std::size_t record);

  std::string assumed_arch_;
  CompilerLog log_;
  std::vector<RecordPlace> places_;  // There is one for each record.
  std::vector<LoggedFunction> callees_;
  bool expects_linker_ = false;
  std::set<std::size_t> linked_;
  std::set<std::string> compiled_archs_;
  std::set<std::string> functions_;
  std::set<std::string> unbounded_;
  std::map<std::string, std::vector<std::size_t>> records_named_;
  // For each name and architecture, how many of records_named_ the linker has reached.
  std::map<std::pair<std::string, std::string>, std::size_t> linked_so_far_;
  std::map<std::string, std::vector<LogLine>> waiting_remarks_;
};

}  // namespace warpbound

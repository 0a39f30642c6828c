#include "analyzer/inputs/traces/profiler_tables.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "analyzer/inputs/text/records.hpp"
#include "analyzer/inputs/traces/table_json.hpp"
#include "analyzer/inputs/traces/table_readers.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

bool is_of_metrics(TableKind kind) { return kind == TableKind::metrics || kind == TableKind::launch_metrics; }

// The tables of one tool and process show the same launches, unless nvprof replayed them for metrics.
using Session = std::tuple<bool, std::optional<int>, bool>;

Session session_of(const TableRow& row) {
  return {row.header.from_nvprof, row.process, is_of_metrics(row.header.kind)};
}

int detail_of(const TableRow& row) {
  using enum TableKind;
  constexpr auto ranks =
      enum_ranks({other, mixed_summary, summary, shape_summary, launches, trace, metrics, launch_metrics});
  return ranks[row.header.kind];
}

// Finds the processes whose summaries show managed memory moving to the GPU. nsys names no process.
std::set<std::optional<int>> migrating_processes(std::string_view text) {
  std::set<std::optional<int>> processes;
  std::optional<int> process;
  while (!text.empty()) {
    const std::string_view line = take_text_line(text);
    if (contains(line, "== Unified Memory profiling result")) process = nvprof_process(line.substr(line.find("==")));
    if (contains(line, "Host To Device") || contains(line, "Gpu page fault groups")) {
      if (process) processes.insert(process);
    } else if (contains(line, "Unified Memory memcpy HtoD") || contains(line, "memcpy Unified Host-to-Device")) {
      processes.insert(std::nullopt);
    }
  }
  return processes;
}

void note_summed_migrations(std::string_view text, std::vector<Trace>& traces) {
  const auto processes = migrating_processes(text);
  for (Trace& trace : traces) {
    if (!trace.program || trace.program->span_us || processes.empty()) continue;
    if (trace.program->process && !processes.contains(trace.program->process)) continue;
    trace.notes.emplace_back(
        "Managed memory migrated to the GPU. Unless it was prefetched, the kernels' times include their waits for "
        "those pages; a trace of each launch shows which kernels waited.");
  }
}

std::vector<Trace> read_tables_in(std::string_view text) {
  TableValues values;
  std::map<Session, int> best;
  visit_table_rows(text, [&](const TableRow& row) {
    values.learn_from(row);
    int& detail = best[session_of(row)];
    detail = std::max(detail, detail_of(row));
  });

  std::vector<Trace> traces;
  std::unique_ptr<TableReader> reader;
  const auto finish = [&] {
    if (reader) traces.push_back(reader->finish());
    if (reader && traces.back().kernels.empty()) traces.pop_back();
  };
  int table = 0;
  Session session;
  const std::vector<std::string> missing = visit_table_rows(text, [&](const TableRow& row) {
    if (detail_of(row) < best[session_of(row)]) return;
    // A process's events and metrics are in two tables.
    const bool continues =
        row.table == table || (is_of_metrics(row.header.kind) && row.process && session == session_of(row));
    if (!continues) {
      finish();
      reader = is_of_metrics(row.header.kind)    ? metric_reader(values)
               : row.header.has(Field::duration) ? launch_reader(values)
                                                 : summary_reader(values);
    }
    table = row.table;
    session = session_of(row);
    reader->add(row);
  });
  finish();
  if (traces.empty()) {
    throw InputError(
        "no table in it has kernels with their names and times. Those that do come from: nsys stats --report "
        "cuda_gpu_trace (or "
        "cuda_gpu_kern_sum), or nvprof --print-gpu-trace. Of PyTorch's profiler, give the file of "
        "export_chrome_trace()");
  }
  note_summed_migrations(text, traces);
  traces.front().unread.insert(traces.front().unread.end(), missing.begin(), missing.end());
  return traces;
}

}  // namespace

std::vector<Trace> read_profiler_tables(std::string_view text) {
  if (is_json_table(text)) return read_tables_in(json_table_as_csv(text));
  return read_tables_in(text);
}

}  // namespace warpbound

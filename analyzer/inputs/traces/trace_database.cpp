#include "analyzer/inputs/traces/trace_database.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>

#include "analyzer/inputs/traces/sqlite_file.hpp"
#include "analyzer/inputs/traces/trace_builder.hpp"
#include "models/base/strings.hpp"
#include "support/mapped_file.hpp"
#include "support/process.hpp"
#include "support/toolkit.hpp"

namespace warpbound {
namespace {

// A global id is made of a machine, a process and a thread, the last two of 24 bits each.
constexpr int kIdBits = 24;
constexpr std::int64_t kIdMask = (1 << kIdBits) - 1;

// Returns the number in the first column that has one. Older schemas' names are listed after today's.
std::optional<double> first_number(const SqliteRow& row, std::initializer_list<std::string_view> columns) {
  for (const std::string_view column : columns) {
    if (const auto number = row.number(column)) return number;
  }
  return std::nullopt;
}

int small_number(const SqliteRow& row, std::initializer_list<std::string_view> columns) {
  constexpr double largest = 1e6;
  return static_cast<int>(std::clamp(first_number(row, columns).value_or(0), 0.0, largest));
}

std::int64_t time_ns(const SqliteRow& row, std::string_view column) {
  constexpr auto latest = static_cast<std::int64_t>(kLatestNs);
  return std::clamp(row.integer(column).value_or(latest), -latest, latest);
}

DeviceAttributes attributes_in(const SqliteRow& row) {
  // CUPTI uses kHz and kB/s, and Nsight Systems Hz and B/s. No GPU is near these bounds in either.
  constexpr double least_hz = 2e7, least_bytes_per_s = 2e10;
  const double clock = first_number(row, {"clockRate", "coreClockRate"}).value_or(0);
  const double bandwidth = first_number(row, {"memoryBandwidth", "globalMemoryBandwidth"}).value_or(0);
  DeviceAttributes gpu{.capability = 10 * small_number(row, {"computeMajor", "computeCapabilityMajor"}) +
                                     small_number(row, {"computeMinor", "computeCapabilityMinor"}),
                       .sm_count = small_number(row, {"smCount", "numMultiprocessors"}),
                       .sm_clock_mhz = std::max(0.0, clock) / (clock < least_hz ? 1e3 : 1e6),
                       .integrated = row.integer("isDiscrete") == 0};
  if (row.integer("l2CacheSize") > 0) gpu.l2_bytes = row.integer("l2CacheSize");
  for (const std::string_view column : {"totalMemory", "globalMemorySize"}) {
    if (row.integer(column) > 0) gpu.memory_bytes = row.integer(column);
  }
  const bool is_in_bytes = row.number("memoryBandwidth") || bandwidth >= least_bytes_per_s;
  if (bandwidth > 0 && !gpu.integrated) gpu.dram_peak_gb_per_s = bandwidth / (is_in_bytes ? 1e9 : 1e6);
  return gpu;
}

// PyTorch's emit_nvtx() numbers each operator and lists its arguments: "aten::mm, seq = 12, op_id = 40".
std::string_view without_operator_ids(std::string_view range) {
  return range.substr(0, std::min({range.find(", seq"), range.find(", op_id"), range.find(", sizes")}));
}

// The cause is CUPTI's, in which 1 means that the program asked for the move.
CopyKind kind_of_migration(std::optional<std::int64_t> cause) {
  return cause == 1 ? CopyKind::prefetch : CopyKind::migration;
}

class DatabaseReader {
 public:
  explicit DatabaseReader(std::string_view bytes) : file_(bytes), from_nvprof_(file_.has("StringTable")) {}

  std::vector<Trace> read() {
    scan("StringIds", &DatabaseReader::add_string);
    scan("StringTable", &DatabaseReader::add_string);
    scan("CUPTI_ACTIVITY_KIND_KERNEL", &DatabaseReader::add_kernel);
    scan("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", &DatabaseReader::add_kernel);
    scan("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", &DatabaseReader::add_graph);
    if (processes_.empty()) {
      throw InputError(from_nvprof_ || file_.has("StringIds")
                           ? "the trace holds no kernel: record it with nsys profile --trace=cuda,nvtx"
                           : "it is a SQLite database, but not one of Nsight Systems or nvprof");
    }
    scan("CUPTI_ACTIVITY_KIND_MEMCPY", &DatabaseReader::add_copy);
    scan("CUPTI_ACTIVITY_KIND_MEMSET", &DatabaseReader::add_copy);
    scan("CUDA_UM_GPU_PAGE_FAULT_EVENTS", &DatabaseReader::add_page_faults);
    scan("CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER", &DatabaseReader::add_managed_event);
    scan("CUPTI_ACTIVITY_KIND_RUNTIME", &DatabaseReader::add_call);
    scan("NVTX_EVENTS", &DatabaseReader::add_range);
    scan("ThreadNames", &DatabaseReader::add_thread);
    for (const char* table : {"TARGET_INFO_GPU", "TARGET_INFO_CUDA_GPU", "CUPTI_ACTIVITY_KIND_DEVICE"})
      scan(table, &DatabaseReader::add_gpu);
    scan("TARGET_INFO_CUDA_DEVICE", &DatabaseReader::add_numbering);
    scan("TARGET_INFO_SYSTEM_ENV", &DatabaseReader::add_setting);
    scan("MPI_RANKS", &DatabaseReader::add_rank);
    scan("DIAGNOSTIC_EVENT", &DatabaseReader::add_diagnostic);
    std::vector<Trace> traces;
    for (auto& [id, process] : processes_) traces.push_back(finished(id, process));
    const bool concurrent = ran_together();
    for (Trace& trace : traces) trace.concurrent = concurrent;
    return traces;
  }

 private:
  struct Process {
    TraceBuilder builder;
    Trace trace;
    bool has_whole_graphs = false;
    std::optional<std::string> loss;                                   // The warning of nsys that events were lost.
    std::int64_t first_ns = std::numeric_limits<std::int64_t>::max();  // The start of its first kernel.
    std::int64_t last_ns = std::numeric_limits<std::int64_t>::min();

    void add_kernel(const SqliteRow& row, const TracedKernel& kernel) {
      builder.add_kernel(span_in(row), kernel);
      first_ns = std::min(first_ns, time_ns(row, "start"));
      last_ns = std::max(last_ns, time_ns(row, "end"));
    }
  };

  // A script may also run one program after another.
  [[nodiscard]] bool ran_together() const {
    std::int64_t first_end_ns = std::numeric_limits<std::int64_t>::max();
    for (const auto& entry : processes_) first_end_ns = std::min(first_end_ns, entry.second.last_ns);
    return processes_.size() > 1 && std::all_of(processes_.begin(), processes_.end(), [&](const auto& entry) {
             return entry.second.first_ns < first_end_ns;
           });
  }

  void scan(std::string_view table, void (DatabaseReader::*add)(const SqliteRow&)) {
    file_.scan(table, [&](const SqliteRow& row) { (this->*add)(row); });
  }

  void add_string(const SqliteRow& row) {
    strings_[row.integer(from_nvprof_ ? "_id_" : "id").value_or(0)] = row.text("value").value_or("");
  }

  // Returns the text of the first column that holds a text or the id of one.
  [[nodiscard]] std::string_view text_in(const SqliteRow& row, std::initializer_list<std::string_view> columns) const {
    for (const std::string_view column : columns) {
      if (const auto text = row.text(column); text && !text->empty()) return *text;
      const auto id = row.integer(column);
      if (const auto found = id ? strings_.find(*id) : strings_.end(); found != strings_.end()) return found->second;
    }
    return "";
  }

  static std::int64_t process_id(const SqliteRow& row) {
    return row.integer("globalPid").value_or(row.integer("globalTid").value_or(0)) >> kIdBits;
  }

  // Returns null for a process that launched nothing. If the kernels name no process, all events belong to them. If an
  // event names none and there is only one process, it belongs to that.
  Process* launcher_of(const SqliteRow& row) {
    if (process_id(row) == 0 && processes_.size() == 1) return &processes_.begin()->second;
    auto found = processes_.find(process_id(row));
    if (found == processes_.end()) found = processes_.find(0);
    return found == processes_.end() ? nullptr : &found->second;
  }

  static TracedSpan span_in(const SqliteRow& row) {
    if (!row.integer("start") || !row.integer("end")) throw InputError("a row has no start or no end");
    const std::int64_t start_ns = time_ns(row, "start");
    return {small_number(row, {"deviceId"}), start_ns, microseconds(time_ns(row, "end") - start_ns),
            row.integer("correlationId")};
  }

  void add_kernel(const SqliteRow& row) {
    const auto size = [&](const std::string& name) {
      return traced_size(row.number(name + "X"), row.number(name + "Y"), row.number(name + "Z"));
    };
    const auto count = [&](std::string_view column) { return traced_count(row.number(column), column); };
    TracedKernel kernel{.name = text_in(row, {"demangledName", "mangledName", "shortName", "name"}),
                        .shape = {size("grid"), size("block"), count("dynamicSharedMemory")},
                        .static_shared_bytes = count("staticSharedMemory"),
                        .registers = count("registersPerThread"),
                        .in_graph = row.integer("graphNodeId") > 0 || row.integer("graphId") > 0};
    if (kernel.name.empty()) throw InputError("a kernel's name is not in StringIds: export that table too");
    if (const auto cluster = size("cluster"); cluster && volume(*cluster) > 1) kernel.shape.cluster = cluster;
    if (const auto carveout = count("sharedMemoryExecuted"); carveout > 0) kernel.shape.carveout_bytes = carveout;
    processes_[process_id(row)].add_kernel(row, kernel);
  }

  void add_graph(const SqliteRow& row) {
    Process& process = processes_[process_id(row)];
    process.has_whole_graphs = true;
    const std::string name = concat("CUDA graph ", row.integer("graphId").value_or(0));
    process.add_kernel(row, {.name = name, .in_graph = true});
  }

  void add_copy(const SqliteRow& row) {
    Process* process = launcher_of(row);
    if (process == nullptr) return;
    // These are CUPTI's kinds of copy to the device or an array, and back. Nsight Systems adds three for migrations.
    static const std::set<std::int64_t> to_device{1, 3, 11}, to_host{2, 4, 12}, migrations{11, 12, 13};
    const std::int64_t kind = row.integer("copyKind").value_or(0);
    Transfers copy{.direction = to_device.contains(kind) ? CopyDirection::to_device
                                : to_host.contains(kind) ? CopyDirection::to_host
                                                         : CopyDirection::on_device,
                   .bytes = std::max(0.0, row.number("bytes").value_or(0))};
    // Nsight Systems numbers the kinds of memory from 0, and CUPTI from 1.
    constexpr int pageable = 0, pinned = 1, managed = 4, managed_static = 6;
    const auto touches = [&](int memory) {
      memory += from_nvprof_ ? 1 : 0;
      return row.integer("srcKind") == memory || row.integer("dstKind") == memory;
    };
    if (migrations.contains(kind)) {
      copy.kind = kind_of_migration(row.integer("migrationCause"));
    } else {
      copy.pageable = touches(pageable);
      copy.kind = copy_kind_of(copy.direction, touches(pinned), touches(managed) || touches(managed_static));
    }
    process->builder.add_copy(span_in(row), copy);
  }

  void add_page_faults(const SqliteRow& row) {
    if (Process* process = launcher_of(row)) process->builder.add_page_faults(span_in(row));
  }

  // nvprof keeps migrations and page faults as CUPTI's counters of unified memory.
  void add_managed_event(const SqliteRow& row) {
    constexpr int to_device = 1, to_host = 2, page_faults = 4, between_gpus = 8;
    const std::int64_t kind = row.integer("counterKind").value_or(0);
    Process* process = launcher_of(row);
    if (process == nullptr || (kind != to_device && kind != to_host && kind != page_faults && kind != between_gpus))
      return;
    TracedSpan span = span_in(row);
    span.gpu = small_number(row, {kind == to_host || kind == page_faults ? "srcId" : "dstId"});
    if (kind == page_faults) return process->builder.add_page_faults(span);
    process->builder.add_copy(span, {.direction = kind == to_device ? CopyDirection::to_device
                                                  : kind == to_host ? CopyDirection::to_host
                                                                    : CopyDirection::on_device,
                                     .bytes = std::max(0.0, row.number("value").value_or(0)),
                                     .kind = kind_of_migration(row.integer("flags"))});
  }

  void add_call(const SqliteRow& row) {
    Process* process = launcher_of(row);
    const auto correlation = row.integer("correlationId");
    if (process == nullptr || !correlation) return;
    process->builder.host().add_call(row.integer("globalTid").value_or(0), time_ns(row, "start"), time_ns(row, "end"),
                                     *correlation, contains(text_in(row, {"nameId"}), "GraphLaunch"));
  }

  // A range that was never closed has no end. Marks and the names of threads and domains have none either.
  void add_range(const SqliteRow& row) {
    static const std::set<std::int64_t> range_types{59, 60, 70, 71};
    Process* process = launcher_of(row);
    if (process == nullptr || (!row.integer("end") && !range_types.contains(row.integer("eventType").value_or(0))))
      return;
    const std::string_view whole = text_in(row, {"text", "textId"});
    const std::string_view name = without_operator_ids(whole);
    process->builder.host().add_scope(row.integer("globalTid").value_or(0), time_ns(row, "start"), time_ns(row, "end"),
                                      name, name == whole);
  }

  void add_thread(const SqliteRow& row) {
    Process* process = launcher_of(row);
    if (process != nullptr && text_in(row, {"nameId"}).starts_with("pt_autograd"))
      process->builder.host().add_autograd_thread(row.integer("globalTid").value_or(0));
  }

  void add_gpu(const SqliteRow& row) {
    DeviceAttributes attributes = attributes_in(row);
    attributes.display_name = text_in(row, {"name", "deviceName"});
    gpus_[small_number(row, {"deviceId", "id"})] = {attributes.display_name, attributes};
  }

  // CUDA_VISIBLE_DEVICES gives each process its own numbers for the machine's GPUs.
  void add_numbering(const SqliteRow& row) {
    if (row.integer("gpuId"))
      numbering_[{row.integer("pid").value_or(0), small_number(row, {"cudaId"})}] = small_number(row, {"gpuId"});
  }

  void add_setting(const SqliteRow& row) {
    if (row.text("name") == "Hostname") host_ = row.text("value");
  }

  void add_rank(const SqliteRow& row) {
    if (Process* process = launcher_of(row)) process->trace.rank = small_number(row, {"rank"});
  }

  void add_diagnostic(const SqliteRow& row) {
    Process* process = launcher_of(row);
    const std::string_view text = row.text("text").value_or("");
    if (process != nullptr && contains(text, "CUDA") && (contains(text, "Not all") || contains(text, "dropped")))
      process->loss = trim(text);
  }

  Trace finished(std::int64_t id, Process& process) const {
    Trace trace = std::move(process.trace);
    process.builder.finish(trace);
    trace.host = host_;
    if (id != 0) trace.program->process = static_cast<int>(id & kIdMask);
    for (const GroupedKernel& kernel : trace.kernels) {
      const auto number = numbering_.find({id & kIdMask, kernel.gpu});
      const auto gpu = gpus_.find(number == numbering_.end() ? kernel.gpu : number->second);
      if (gpu != gpus_.end()) trace.devices[kernel.gpu] = gpu->second;
    }
    if (process.has_whole_graphs) {
      trace.notes.emplace_back(
          "Its CUDA graphs were recorded whole, so each is one row. For their kernels, record with: "
          "nsys profile --cuda-graph-trace=node");
    }
    if (process.loss) trace.unread.push_back("Nsight Systems warned: " + *process.loss);
    return trace;
  }

  SqliteFile file_;
  bool from_nvprof_;
  std::unordered_map<std::int64_t, std::string> strings_;
  std::map<std::int64_t, Process> processes_;
  std::map<int, TracedGpu> gpus_;
  std::map<std::pair<std::int64_t, int>, int> numbering_;
  std::optional<std::string> host_;
};

}  // namespace

std::vector<Trace> read_trace_database(std::string_view bytes) { return DatabaseReader(bytes).read(); }

bool is_nsys_report(std::string_view bytes) { return bytes.starts_with("NVIDIA Tegra Profiler Report"); }

std::vector<Trace> read_nsys_report(const std::filesystem::path& path) {
  const auto nsys = find_toolkit_program("nsys");
  if (!nsys) {
    throw MachineError(
        "only nsys can read this format, and it was not found. Where Nsight Systems is installed, export it with: "
        "nsys export --type sqlite FILE");
  }
  const TemporaryFolder folder;
  const std::filesystem::path exported = folder.path() / "export.sqlite";
  const Finished finished = run_program(
      {.words = {*nsys, "export", "--type", "sqlite", "--quiet", "true", "--output", exported, absolute(path)},
       .environment = {"TMPDIR=" + folder.path().string()}});
  if (!finished.succeeded || !exists(exported))
    throw InputError(concat("nsys cannot read it: ", shortened(trim(finished.output), 500)));
  return read_trace_database(MappedFile(exported).bytes());
}

}  // namespace warpbound

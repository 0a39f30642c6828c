#include "analyzer/inputs/traces/pytorch_trace.hpp"

#include <istream>
#include <set>

#include "analyzer/inputs/traces/gzip_stream.hpp"
#include "analyzer/inputs/traces/host_events.hpp"
#include "analyzer/inputs/traces/spilling_sorter.hpp"
#include "models/program/timeline.hpp"
#include "support/files.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

template <class Value>
std::optional<Value> member(const Json& object, const char* key) {
  if (!object.is_object() || !object.contains(key)) return std::nullopt;
  return with_context(key, [&] { return decoded<std::optional<Value>>(object[key]); });
}

Dim3 size_in(const Json& arguments, const char* key) {
  const Dim3 size = member<Dim3>(arguments, key).value_or(Dim3{1, 1, 1});
  return parse_dim3(concat(size[0], ",", size[1], ",", size[2]));
}

struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double time_us = 0;
};

Interval interval_of(const Json& event) {
  constexpr double latest_us = 4e15;  // so that nanoseconds fit in 64 bits
  const double time_us = std::clamp(member<double>(event, "dur").value_or(0), 0.0, latest_us);
  const std::int64_t start_ns =
      std::llround(1000 * std::clamp(member<double>(event, "ts").value_or(0), 0.0, latest_us));
  return {start_ns, start_ns + std::llround(1000 * time_us), time_us};
}

// Some versions write these ids as numbers and some as text, even within one trace.
std::uint64_t thread_of(const Json& event) {
  return std::hash<std::string>()(
      concat(member<std::string>(event, "pid").value_or(""), " ", member<std::string>(event, "tid").value_or("")));
}

std::optional<std::int64_t> id_in(const Json& arguments, const char* key) {
  if (!arguments.is_object() || !arguments.contains(key) || !arguments[key].is_number_integer()) return std::nullopt;
  return arguments[key].get<std::int64_t>();
}

// A kernel or a copy, which waits for its turn in the order of the calls.
struct GpuWork {
  std::int64_t correlation = 0;  // of the work before it, where it has none
  std::int64_t place = 0;        // in the file
  bool correlated = false;
  Interval interval;
  LaunchRecord launch;  // of a copy, only its GPU
  std::optional<Transfers> copy;

  bool operator<(const GpuWork& other) const {
    return std::tie(correlation, place) < std::tie(other.correlation, other.place);
  }
};

class TraceReader {
 public:
  // Called by the parser for everything it meets. Events are taken as they end, and then dropped from the tree.
  bool visit(int depth, Json::parse_event_t event, const Json& value) {
    constexpr int deepest = 64;
    if (depth > deepest) throw InputError(concat("nested more than ", deepest, " deep"));
    if (depth == 1 && event == Json::parse_event_t::key) in_events_ = value == "traceEvents";
    if (!in_events_ || depth != 2 || event != Json::parse_event_t::object_end) return true;
    with_context(concat("event ", ++events_), [&] { take(value); });
    return false;
  }

  Trace finish(const Json& rest) {
    Trace trace;
    for (const Json& gpu : rest.value("deviceProperties", Json::array())) {
      trace.devices[member<int>(gpu, "id").value_or(0)] = {
          .display_name = member<std::string>(gpu, "name").value_or(""),
          .capability = 10 * (member<int>(gpu, "computeMajor").value_or(0) % 100) +
                        member<int>(gpu, "computeMinor").value_or(0) % 10,
          .sm_count = member<int>(gpu, "numSms").value_or(0)};
    }
    trace.rank = member<int>(rest.value("distributedInfo", Json()), "rank");
    total(trace);
    if (host_.dropped_names())
      trace.notes.emplace_back("The trace has too many names of ranges; the later ones are left out.");
    if (trace.kernels.empty()) throw InputError("the trace holds no kernel: record it with ProfilerActivity.CUDA");
    return trace;
  }

 private:
  void take(const Json& event) {
    const std::string category = lowercase(member<std::string>(event, "cat").value_or(""));
    const auto name = [&] { return member<std::string>(event, "name").value_or(""); };
    if (category == "cpu_op" || category == "operator" || category == "user_annotation") {
      const Interval interval = interval_of(event);
      host_.add_scope(thread_of(event), interval.start_ns, interval.end_ns, name(), category == "user_annotation");
    }
    if (!event.contains("args")) return;
    const auto correlation = id_in(event["args"], "correlation");
    if (correlation && (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime")) {
      const Interval interval = interval_of(event);
      host_.add_call(thread_of(event), interval.start_ns, interval.end_ns, *correlation,
                     contains(name(), "GraphLaunch"));
    }
    if (category == "kernel" || category.ends_with("memcpy") || category.ends_with("memset")) {
      last_correlation_ = correlation.value_or(last_correlation_);
      GpuWork work{last_correlation_, events_, correlation.has_value(), interval_of(event)};
      describe(work, name(), event["args"], category == "kernel");
      work_.add(work);
    }
  }

  void describe(GpuWork& work, const std::string& name, const Json& arguments, bool is_kernel) {
    const int gpu = member<int>(arguments, "device").value_or(0);
    if (!is_kernel) {
      work.launch.gpu = gpu;
      work.copy = Transfers{.direction = contains(name, "HtoD")   ? CopyDirection::to_device
                                         : contains(name, "DtoH") ? CopyDirection::to_host
                                                                  : CopyDirection::on_device,
                            .pageable = contains(name, "Pageable"),
                            .bytes = member<double>(arguments, "bytes").value_or(0)};
      return;
    }
    // The trace gives static and dynamic shared memory as one sum, which is all that occupancy needs.
    work.launch = {.name = *kernel_names_.insert(name).first,
                   .gpu = gpu,
                   .grid = size_in(arguments, "grid"),
                   .block = size_in(arguments, "block"),
                   .dynamic_shared_bytes = std::max(0, member<int>(arguments, "shared memory").value_or(0)),
                   .registers = member<int>(arguments, "registers per thread"),
                   .time_us = work.interval.time_us,
                   .in_graph = id_in(arguments, "graph id") > 0};
  }

  void total(Trace& trace) {
    LaunchGroups groups;
    Timeline timeline;
    while (std::optional<GpuWork> work = work_.next()) {
      LaunchRecord& launch = work->launch;
      const Interval& interval = work->interval;
      if (const auto& copy = work->copy) {
        timeline.add_copy(launch.gpu, interval.start_ns, interval.end_ns, copy->direction, copy->pageable, copy->bytes);
        continue;
      }
      const HostEvents::Call call = work->correlated ? host_.call(work->correlation) : HostEvents::Call{};
      launch.scopes = call.scopes;
      launch.in_graph = launch.in_graph || call.launches_graph;
      groups.add_interval(groups.add(launch), launch.gpu, interval.start_ns, interval.end_ns);
      timeline.add_kernel(
          launch.gpu, interval.start_ns, interval.end_ns,
          launch.in_graph ? std::optional(static_cast<std::uint32_t>(work->correlation)) : std::nullopt);
    }
    trace.kernels = groups.kernels(trace.program);
    timeline.summarize(trace.program);
  }

  bool in_events_ = false;
  std::int64_t events_ = 0;
  std::int64_t last_correlation_ = 0;
  std::set<std::string> kernel_names_;  // what the launches' names point into
  HostEvents host_;
  SpillingSorter<GpuWork> work_;
};

}  // namespace

bool is_pytorch_trace(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path source = rereadable(path);
  if (!std::filesystem::is_regular_file(source, ignored)) return false;
  std::string start(1 << 15, '\0');
  start.resize(GzipBuffer(source).sgetn(start.data(), std::ssize(start)));
  return contains(start, "\"traceEvents\"") || contains(start, "\"deviceProperties\"");
}

Trace read_pytorch_trace(const std::filesystem::path& path) {
  GzipBuffer buffer(rereadable(path));
  std::istream stream(&buffer);
  TraceReader reader;
  try {
    return reader.finish(Json::parse(
        stream, [&](int depth, Json::parse_event_t event, Json& value) { return reader.visit(depth, event, value); }));
  } catch (const Json::exception& error) {
    throw InputError(json_error_text(error));
  }
}

}  // namespace warpbound

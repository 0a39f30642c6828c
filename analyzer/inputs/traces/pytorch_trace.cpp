#include "analyzer/inputs/traces/pytorch_trace.hpp"

#include <istream>

#include "analyzer/inputs/traces/gzip_stream.hpp"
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
    trace.kernels = groups_.kernels(trace.program);
    timeline_.summarize(trace.program);
    if (trace.kernels.empty()) throw InputError("the trace holds no kernel: record it with ProfilerActivity.CUDA");
    return trace;
  }

 private:
  void take(const Json& event) {
    const std::string category = lowercase(member<std::string>(event, "cat").value_or(""));
    const bool is_copy = category.ends_with("memcpy") || category.ends_with("memset");
    if ((category != "kernel" && !is_copy) || !event.contains("args")) return;
    const Json& arguments = event["args"];
    const std::string name = member<std::string>(event, "name").value_or("");
    const int gpu = member<int>(arguments, "device").value_or(0);
    constexpr double latest_us = 4e15;  // so that nanoseconds fit in 64 bits
    const double start_us = std::clamp(member<double>(event, "ts").value_or(0), 0.0, latest_us);
    const double time_us = std::clamp(member<double>(event, "dur").value_or(0), 0.0, latest_us);
    const std::int64_t start_ns = std::llround(1000 * start_us);
    const std::int64_t end_ns = start_ns + std::llround(1000 * time_us);
    if (is_copy) {
      const CopyDirection direction = contains(name, "HtoD")   ? CopyDirection::to_device
                                      : contains(name, "DtoH") ? CopyDirection::to_host
                                                               : CopyDirection::on_device;
      timeline_.add_copy(gpu, start_ns, end_ns, direction, contains(name, "Pageable"),
                         member<double>(arguments, "bytes").value_or(0));
      return;
    }
    // The trace gives static and dynamic shared memory as one sum, which is all that occupancy needs.
    groups_.add({.name = name,
                 .gpu = gpu,
                 .grid = size_in(arguments, "grid"),
                 .block = size_in(arguments, "block"),
                 .dynamic_shared_bytes = std::max(0, member<int>(arguments, "shared memory").value_or(0)),
                 .registers = member<int>(arguments, "registers per thread"),
                 .time_us = time_us});
    timeline_.add_kernel(gpu, start_ns, end_ns);
  }

  bool in_events_ = false;
  std::int64_t events_ = 0;
  LaunchGroups groups_;
  Timeline timeline_;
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

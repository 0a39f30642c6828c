#include "analyzer/inputs/traces/pytorch_trace.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <sstream>

#include "analyzer/inputs/traces/counted_ranges.hpp"
#include "analyzer/inputs/traces/gzip_stream.hpp"
#include "analyzer/inputs/traces/mended_json.hpp"
#include "analyzer/inputs/traces/trace_builder.hpp"
#include "models/base/number_text.hpp"
#include "support/files.hpp"
#include "support/json_codec.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

template <class Value>
std::optional<Value> member(const Json& object, const char* key) {
  if (!object.is_object() || !object.contains(key)) return std::nullopt;
  return with_context(key, [&] { return decoded<std::optional<Value>>(object[key]); });
}

std::optional<Dim3> size_in(const Json& arguments, const char* key) {
  if (!arguments.contains(key) || arguments[key].empty()) return std::nullopt;
  const Json& size = arguments[key];
  if (size.is_array() && size.size() == 3)
    return traced_size(decoded<double>(size[0]), decoded<double>(size[1]), decoded<double>(size[2]));
  std::string text = size.is_string() ? size.get<std::string>() : size.dump();
  std::erase_if(text, [](char letter) { return contains("[]() ", std::string_view(&letter, 1)); });
  return with_context(key, [&] { return parse_dim3(text); });
}

std::int64_t nanoseconds_in(const Json& event, const char* key) {
  return std::llround(std::clamp(1000 * member<double>(event, key).value_or(0), 0.0, kLatestNs));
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

// An argument that is no tensor has an empty shape, and a list of tensors a list of shapes.
HostEvents::OperatorFacts operator_facts(const Json& arguments) {
  HostEvents::OperatorFacts facts{.sequence = id_in(arguments, "Sequence number").value_or(-1)};
  const auto shapes = arguments.find("Input Dims");
  if (shapes == arguments.end() || !shapes->is_array()) return facts;
  for (const Json& shape : *shapes) {
    const bool is_tensor = shape.is_array() && !shape.empty() &&
                           std::ranges::all_of(shape, [](const Json& size) { return size.is_number_unsigned(); });
    if (is_tensor && facts.shapes.size() < kMostShapes) facts.shapes.push_back(shape.get<TensorShape>());
  }
  return facts;
}

// Kineto gives static and dynamic shared memory as one sum, which is all that occupancy needs.
TracedKernel kineto_kernel(const Json& arguments) {
  return {.shape = {size_in(arguments, "grid"), size_in(arguments, "block"),
                    traced_count(member<double>(arguments, "shared memory"), "shared memory")},
          .registers = traced_count(member<double>(arguments, "registers per thread"), "registers"),
          .in_graph = id_in(arguments, "graph id") > 0};
}

// XLA's profiler writes "regs:32 static_shared:0 dynamic_shared:0 grid:8,1,1 block:128,1,1".
TracedKernel xla_kernel(const std::string& details) {
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view pair : split(details, ' '))
    values[pair.substr(0, pair.find(':'))] = pair.substr(pair.find(':') + 1);
  const auto count = [&](std::string_view key) { return traced_count(plain_number(values[key]), key); };
  const auto size = [&](std::string_view key) {
    return values[key].empty() ? std::nullopt : std::optional(parse_dim3(values[key]));
  };
  return {.shape = {size("grid"), size("block"), count("dynamic_shared")},
          .static_shared_bytes = count("static_shared"),
          .registers = count("regs")};
}

// PyTorch 1.8 has the second of each pair of keys.
TracedGpu gpu_of(const Json& properties) {
  const auto number = [&](const char* key, const char* older) {
    return std::max(0, member<int>(properties, properties.contains(key) ? key : older).value_or(0));
  };
  const std::string name = member<std::string>(properties, "name").value_or("");
  if (member<int>(properties, "warpSize").value_or(32) != 32 || contains(name, "AMD") || contains(name, "Radeon") ||
      contains(name, "Instinct") || contains(name, "Intel"))
    return {.name = name, .is_foreign = true};
  return {name,
          {.display_name = name,
           .capability = 10 * (number("computeMajor", "major") % 100) + number("computeMinor", "minor") % 10,
           .sm_count = number("numSms", "multi_processor_count"),
           .memory_bytes = id_in(properties, "totalGlobalMem")}};
}

// A metric that CUPTI could not collect is negative or not a number.
std::map<std::string, double> metrics_in(const Json& arguments) {
  constexpr double beyond_any_count = 1e24;
  std::map<std::string, double> metrics;
  for (const auto& [name, value] : arguments.items()) {
    const double number = value.is_number()   ? value.get<double>()
                          : value.is_string() ? plain_number(value.get<std::string>()).value_or(-1)
                                              : -1;
    if (contains(name, "__") && number >= 0 && number < beyond_any_count) metrics[name] = number;
  }
  return metrics;
}

class TraceReader {
 public:
  // The parser calls this for every value. Each event is taken when it ends, and then dropped from the tree.
  bool visit(int depth, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    constexpr int deepest = 64;
    if (depth > deepest) throw InputError(concat("nested more than ", deepest, " deep"));
    if (depth == 0 && event == Event::array_start) events_depth_ = 1;
    if (depth == 1 && event == Event::key) events_depth_ = value == "traceEvents" ? 2 : -1;
    if (depth != events_depth_ || event != Event::object_end) return true;
    with_context(concat("event ", ++events_), [&] { take(value); });
    return false;
  }

  Trace finish(const Json& rest) {
    if (!builder_.has_kernels() && ranges_.empty()) {
      throw InputError(
          "the trace holds no kernel: record it with torch.profiler.profile and ProfilerActivity.CUDA, "
          "where CUPTI can be loaded");
    }
    Trace trace;
    for (const char* key : {"deviceProperties", "computeProperties"}) {
      if (!rest.contains(key)) continue;
      for (const Json& gpu : rest[key]) trace.devices[member<int>(gpu, "id").value_or(0)] = gpu_of(gpu);
    }
    if (rest.contains("distributedInfo")) trace.rank = member<int>(rest["distributedInfo"], "rank");
    trace.host = member<std::string>(rest, "host_name");
    if (untimed_ > 0) trace.unread.push_back(concat("It gives no duration for ", plural(untimed_, "kernel event")));
    if (builder_.has_kernels()) builder_.finish(trace);
    add_counted_ranges(ranges_, trace);
    return trace;
  }

 private:
  void take(const Json& event) {
    static const Json none = Json::object();
    const std::string category = lowercase(trim(member<std::string>(event, "cat").value_or("")));
    const Json& arguments = event.contains("args") && event["args"].is_object() ? event["args"] : none;
    const auto name = [&] { return member<std::string>(event, "name").value_or(""); };
    const auto start_ns = [&] { return nanoseconds_in(event, "ts"); };
    const auto end_ns = [&] { return start_ns() + nanoseconds_in(event, "dur"); };
    const auto correlation = id_in(arguments, "correlation");
    if (category == "cpu_op" || category == "operator" || category == "user_annotation") {
      builder_.host().add_scope(thread_of(event), start_ns(), end_ns(), name(), category == "user_annotation",
                                operator_facts(arguments));
    } else if (category == "python_function") {
      builder_.host().add_frame(thread_of(event), start_ns(), end_ns(), name());
    } else if (correlation && (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime")) {
      builder_.host().add_call(thread_of(event), start_ns(), end_ns(), *correlation, contains(name(), "GraphLaunch"));
    } else if (category == "kernel" || arguments.contains("kernel_details")) {
      take_kernel(event, arguments, name());
    } else if (category == "cuda_profiler_range") {
      if (event.contains("dur")) ranges_.push_back({name(), span_of(event, arguments).gpu, metrics_in(arguments)});
    } else if (category.ends_with("memcpy") || category.ends_with("memset")) {
      builder_.add_copy(span_of(event, arguments), copy_named(name(), member<double>(arguments, "bytes").value_or(0)));
    }
  }

  void take_kernel(const Json& event, const Json& arguments, const std::string& name) {
    if (!member<double>(event, "dur")) {
      // The arrows that lead to a kernel may share its category.
      untimed_ += contains("XB", member<std::string>(event, "ph").value_or("X")) ? 1 : 0;
      return;
    }
    const auto details = member<std::string>(arguments, "kernel_details");
    TracedKernel kernel = details ? xla_kernel(*details) : kineto_kernel(arguments);
    kernel.name = name;
    builder_.add_kernel(span_of(event, arguments), kernel);
  }

  // A GPU's events have its number as their process.
  static TracedSpan span_of(const Json& event, const Json& arguments) {
    return {.gpu = member<int>(arguments, "device").value_or(static_cast<int>(id_in(event, "pid").value_or(0))),
            .start_ns = event.contains("ts") ? std::optional(nanoseconds_in(event, "ts")) : std::nullopt,
            .time_us = member<double>(event, "dur").value_or(0),
            .correlation = id_in(arguments, "correlation")};
  }

  int events_depth_ = -1;
  std::int64_t events_ = 0;
  std::int64_t untimed_ = 0;
  TraceBuilder builder_;
  std::vector<CountedRange> ranges_;
};

std::string first_bytes(const std::filesystem::path& source) {
  std::string start(1 << 15, '\0');
  start.resize(GzipBuffer(source).sgetn(start.data(), std::ssize(start)));
  return start;
}

// Keeps only printable ASCII, so that the keys can be found in any encoding.
std::string packed_start(const std::filesystem::path& source) {
  std::string start = first_bytes(source);
  std::erase_if(start, [](unsigned char letter) { return letter <= ' ' || letter >= 0x80; });
  return start;
}

// Recognises events that were copied out of a trace, with no list around them.
bool begins_with_event(std::string_view start) {
  const std::string_view own_members = start.substr(0, start.find_first_of("{[", 1));
  return start.starts_with('{') && contains(own_members, "\"ts\":") && contains(own_members, "\"dur\":");
}

}  // namespace

bool is_pytorch_trace(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path source = rereadable(path);
  if (!std::filesystem::is_regular_file(source, ignored)) return false;
  const std::string start = packed_start(source);
  if (begins_with_event(start)) return true;
  const auto has = [&](std::string_view key) { return contains(start, concat("\"", key, "\":")); };
  if (start.starts_with("[{")) return (has("ph") && has("pid")) || (has("ts") && has("dur"));
  return (start.starts_with('{') || start.starts_with("//")) &&
         (has("traceEvents") || has("deviceProperties") || has("computeProperties") || has("distributedInfo") ||
          has("displayTimeUnit"));
}

Trace read_trace_events(std::streambuf& text) {
  MendedJson mended(text);
  std::istream stream(&mended);
  TraceReader reader;
  try {
    Trace trace = reader.finish(Json::parse(
        stream, [&](int depth, Json::parse_event_t event, Json& value) { return reader.visit(depth, event, value); }));
    if (mended.closed_the_list()) trace.unread.emplace_back("Its list of events is not closed, so it may be cut short");
    return trace;
  } catch (const Json::exception& error) {
    throw InputError(concat(json_error_text(error), text.sgetc() == EOF && stream.eof() ? ": it is cut short" : ""));
  }
}

Trace read_pytorch_trace(const std::filesystem::path& path) {
  const std::filesystem::path source = rereadable(path);
  if (begins_with_event(packed_start(source))) {
    std::stringbuf listed(concat("[", read_text(source), "]"));
    Trace trace = read_trace_events(listed);
    trace.unread.emplace_back("Its events are an excerpt of a trace");
    return trace;
  }
  GzipBuffer bytes(source);
  // Only UTF-16 and UTF-32 have zeros in JSON's first characters. An editor wrote such a file, so it fits in memory.
  if (first_bytes(source).substr(0, 4).find('\0') == std::string::npos) return read_trace_events(bytes);
  std::stringbuf decoded_text(read_text(source));
  return read_trace_events(decoded_text);
}

}  // namespace warpbound

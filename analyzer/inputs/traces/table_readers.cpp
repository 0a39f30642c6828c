#include "analyzer/inputs/traces/table_readers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analyzer/inputs/traces/nvprof_metrics.hpp"
#include "analyzer/inputs/traces/trace_builder.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/data/gpu_names.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {
namespace {

// "Tesla T4 (0)" gives "Tesla T4", and "scale(float*) [120]" gives "scale(float*)".
std::string_view without_number_in(std::string_view text, char open, char close) {
  const std::size_t at = text.find_last_not_of("0123456789", text.size() - 2);
  const bool has_number =
      text.ends_with(close) && at > 0 && at < text.size() && at + 2 < text.size() && text[at] == open;
  return has_number ? trim(text.substr(0, at)) : text;
}

// nvprof's text keeps 15 characters of a GPU's name. "Tesla V100-SXM2" still tells the product, but "GeForce GTX 108"
// only the architecture.
TracedGpu gpu_named(std::string_view cell, bool may_be_cut) {
  constexpr std::size_t kept = 15;
  const std::string name(without_number_in(cell, '(', ')'));
  if (name.find_first_not_of("0123456789") == std::string::npos) return {};
  const bool is_cut = may_be_cut && name == cell && name.size() <= kept && name.size() + 1 >= kept;
  if (!is_cut || !contains(name, "GeForce")) return {name, {.display_name = name}};
  return {name, {.capability = capability_of_gpu(name).value_or(capability_of_gpu(name + "0").value_or(0))}};
}

// What all kinds of table have in common.
class RowReader : public TableReader {
 protected:
  explicit RowReader(const TableValues& values) : values_(values) {}

  // Where the name is cut before the GPU's number, only the context tells GPUs apart.
  int gpu_of(const TableRow& row) {
    const std::string_view cell = row.header.has(Field::device) ? row.cell(Field::device) : row.device;
    std::string key(cell);
    if (row.header.from_nvprof && !cell.ends_with(')')) {
      // A migration has no context, so it is assigned to the first.
      const std::string_view context = row.cell(Field::context);
      const auto first = numbers_.lower_bound(key);
      const bool is_known = first != numbers_.end() && first->first.starts_with(key);
      key = context.empty() && is_known ? first->first : concat(key, context.empty() ? "1" : context);
    }
    const auto [entry, is_new] = numbers_.try_emplace(key, numbers_.size());
    if (is_new) trace_.devices[entry->second] = gpu_named(cell, row.header.from_nvprof);
    process_ = row.process;
    return entry->second;
  }

  static std::string_view kernel_of(const TableRow& row) {
    return without_number_in(row.header.has(Field::name) ? row.cell(Field::name) : row.kernel, '[', ']');
  }

  [[nodiscard]] LaunchShape shape_of(const TableRow& row) const {
    using enum Field;
    return {values_.size(row, grid, grid_x, grid_y, grid_z), values_.size(row, block, block_x, block_y, block_z)};
  }

  [[nodiscard]] std::optional<double> microseconds(const TableRow& row, Field field) const {
    const auto time_ns = values_.nanoseconds(row, field);
    return time_ns ? std::optional(*time_ns / 1000) : std::nullopt;
  }

  [[nodiscard]] int launches_of(const TableRow& row) const {
    return *traced_count(values_.number(row, row.header.key()), "a count");
  }

  Trace finished() {
    if (trace_.program) trace_.program->process = process_;
    const auto is_clipped = [](const GroupedKernel& kernel) { return kernel.observation.name.ends_with("\u2026"); };
    if (std::any_of(trace_.kernels.begin(), trace_.kernels.end(), is_clipped))
      trace_.notes.emplace_back(
          "nsys clipped long names, so some may stand for several kernels. Its CSV has them whole.");
    return std::move(trace_);
  }

  const TableValues& values_;
  Trace trace_;

 private:
  std::map<std::string, int> numbers_;
  std::optional<int> process_;
};

class LaunchReader : public RowReader {
 public:
  explicit LaunchReader(const TableValues& values) : RowReader(values) {}

  void add(const TableRow& row) override {
    const std::string_view name = kernel_of(row);
    LaunchShape shape = shape_of(row);
    const auto bytes =
        values_.bytes(row, name.starts_with("[Unified Memory Memcpy") ? Field::managed_bytes : Field::bytes);
    const bool is_copy = !shape.grid && bytes;
    const bool is_fault = name == "[Unified Memory GPU page faults]";
    // Any other row without a grid is a page fault of the host, a range or a call.
    if (!is_copy && !is_fault && !shape.grid && (name.starts_with('[') || row.header.from_nvprof)) return;
    TracedSpan span{.gpu = gpu_of(row), .time_us = *microseconds(row, Field::duration)};
    if (const auto start_ns = values_.nanoseconds(row, Field::start)) span.start_ns = std::llround(*start_ns);
    if (is_fault) return builder_.add_page_faults(span);
    if (is_copy) {
      builder_.add_copy(span,
                        copy_named(concat(name, row.cell(Field::source_kind), row.cell(Field::target_kind)), *bytes));
      return;
    }
    const auto shared = [&](Field field) { return traced_count(values_.shared_bytes(row, field), "shared memory"); };
    shape.dynamic_shared_bytes = shared(Field::dynamic_shared);
    is_rounded_ = is_rounded_ || TableValues::rounds_bytes(row, Field::static_shared);
    HeldLaunch launch{span,
                      std::string(name),
                      std::string(row.cell(Field::correlation)),
                      {.shape = shape,
                       .static_shared_bytes = shared(Field::static_shared),
                       .registers = traced_count(values_.number(row, Field::registers), "registers")}};
    hold(std::move(launch));
  }

  Trace finish() override {
    for (auto& [gpu, launch] : held_) release(launch);
    builder_.finish(trace_);
    if (is_rounded_) {
      trace_.notes.emplace_back(
          "nsys rounded shared memory to 1,000 bytes; the nearest multiple of 512 or 1,024 is assumed. Its SQLite "
          "export and --format csv:mem=B are exact.");
    }
    return finished();
  }

 private:
  struct HeldLaunch {
    TracedSpan span;
    std::string name;
    std::string call;
    TracedKernel kernel;
  };

  // A graph's nodes can be recognised only by their shared correlation id, so each kernel is held until the next one on
  // its GPU is seen. The ids are renumbered, because the table mixes those of all processes.
  void hold(HeldLaunch launch) {
    launch.span.correlation = ++calls_;
    if (const auto before = held_.find(launch.span.gpu); before != held_.end()) {
      if (!launch.call.empty() && launch.call == before->second.call) {
        launch.kernel.in_graph = before->second.kernel.in_graph = true;
        launch.span.correlation = before->second.span.correlation;
      }
      release(before->second);
    }
    held_[launch.span.gpu] = std::move(launch);
  }

  void release(HeldLaunch& launch) {
    launch.kernel.name = launch.name;
    builder_.add_kernel(launch.span, launch.kernel);
  }

  TraceBuilder builder_;
  std::map<int, HeldLaunch> held_;
  std::int64_t calls_ = 0;
  bool is_rounded_ = false;
};

class SummaryReader : public RowReader {
 public:
  explicit SummaryReader(const TableValues& values) : RowReader(values) { trace_.program.emplace(); }

  void add(const TableRow& row) override {
    const bool is_of_gpu = row.type.empty() || contains(row.type, "gpu") || contains(row.type, "kernel");
    if (is_of_gpu || !row.header.from_nvprof) add_share(row);
    const std::string_view name = kernel_of(row);
    if (!is_of_gpu || name.starts_with('[')) return;
    const int launches = launches_of(row);
    if (launches == 0) return;
    const auto mean_us = microseconds(row, Field::mean);
    const auto total_us =
        row.cell(Field::total).empty() && mean_us ? *mean_us * launches : microseconds(row, Field::total);
    if (!total_us) throw InputError("the row has no time");
    const double time_us = microseconds(row, Field::median).value_or(mean_us.value_or(*total_us / launches));
    has_means_ = has_means_ || (!row.header.has(Field::median) && launches > 1);
    Observation observation{Naming{.name = std::string(name)}, Configuration{.launch = shape_of(row)},
                            Performance{.time_us = time_us > 0 ? std::optional(time_us) : std::nullopt,
                                        .timing = {.launch_count = launches, .total_us = total_us}}};
    if (is_collective(name)) observation.notes.emplace_back(kCollectiveNote);
    trace_.kernels.push_back({gpu_of(row), std::move(observation)});
    ProgramSummary& program = *trace_.program;
    program.launch_count += launches;
    program.kernel_time_us += *total_us;
    if (microseconds(row, Field::longest).value_or(kTinyLaunchUs) < kTinyLaunchUs)
      program.tiny_launch_count += launches;
  }

  Trace finish() override {
    std::stable_sort(trace_.kernels.begin(), trace_.kernels.end(), [](const auto& a, const auto& b) {
      return a.observation.timing.total_us > b.observation.timing.total_us;
    });
    if (most_percent_ && *most_percent_ < 100) {
      trace_.unread.push_back(concat("The table's rows add up to ", percent_text(std::floor(percent_) / 100),
                                     " of the time, so some are left out"));
    }
    trace_.notes.push_back(
        concat("A summary has no resources or timeline", has_means_ ? ", and its times are means" : "",
               ". nsys stats --report cuda_gpu_trace and nvprof --print-gpu-trace list each launch."));
    return finished();
  }

 private:
  void add_share(const TableRow& row) {
    // Some versions of nsys cut the share to a whole number.
    const auto percent = values_.number(row, Field::share);
    if (!percent) return;
    percent_ += *percent;
    most_percent_ = most_percent_.value_or(0) + *percent + (*percent == std::floor(*percent) ? 1 : 0.1);
  }

  double percent_ = 0;
  std::optional<double> most_percent_;  // The most that the shares can have added up to before they were rounded.
  bool has_means_ = false;
};

class MetricReader : public RowReader {
 public:
  explicit MetricReader(const TableValues& values) : RowReader(values) {}

  void add(const TableRow& row) override {
    if (kernel_of(row).empty()) throw InputError("no line 'Kernel: NAME' above it says what the metric is of");
    const int gpu = gpu_of(row);
    const auto [entry, is_new] = places_.try_emplace({gpu, std::string(kernel_of(row))}, sums_.size());
    if (is_new) {
      trace_.kernels.push_back({gpu, {Naming{.name = entry->first.second}}});
      sums_.emplace_back();
    }
    std::optional<std::int64_t>& launches = trace_.kernels[entry->second].observation.timing.launch_count;
    const auto add_value = [&, place = entry->second](std::string_view name, std::optional<double> value) {
      if (!value) return;
      auto& [sum, count] = sums_[place][lowercase(name)];
      sum += *value;
      ++count;
    };
    if (row.header.has(Field::metric)) {
      launches = std::max<std::int64_t>(launches.value_or(0), launches_of(row));
      return add_value(row.cell(Field::metric), values_.metric(row.cell(Field::mean), ""));
    }
    launches = launches.value_or(0) + 1;
    for (std::size_t place = *row.header.places[Field::name] + 1; place < row.cells.size(); ++place) {
      const TableColumn& column = row.header.columns[place];
      if (column.title != "correlation_id") add_value(column.title, values_.metric(row.cells[place], column.unit));
    }
  }

  Trace finish() override {
    for (std::size_t place = 0; place < sums_.size(); ++place) {
      Observation& observation = trace_.kernels[place].observation;
      for (const auto& [name, sum] : sums_[place]) observation.extra_metrics[name] = sum.first / sum.second;
      if (is_collective(observation.name)) {
        observation.notes.emplace_back(kCollectiveNote);
      } else {
        interpret_nvprof_metrics(observation);
      }
    }
    return finished();
  }

 private:
  std::map<std::pair<int, std::string>, std::size_t> places_;
  // For each kernel and metric, the sum and the count of its values.
  std::vector<std::map<std::string, std::pair<double, double>>> sums_;
};

}  // namespace

std::unique_ptr<TableReader> launch_reader(const TableValues& values) { return std::make_unique<LaunchReader>(values); }

std::unique_ptr<TableReader> summary_reader(const TableValues& values) {
  return std::make_unique<SummaryReader>(values);
}

std::unique_ptr<TableReader> metric_reader(const TableValues& values) { return std::make_unique<MetricReader>(values); }

}  // namespace warpbound

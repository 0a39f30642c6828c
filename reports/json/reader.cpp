#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "reports/json/fields.hpp"
#include "reports/json/format.hpp"
#include "reports/json/numbers_in.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

bool is_possible(const Tiling& tiling) {
  constexpr int largest = 10'000'000, widest_element = 8;
  const auto is_size = [](int size) { return size > 0 && size < largest; };
  const bool has_tile = std::ranges::all_of(tiling.tile, is_size) &&
                        (tiling.tile.empty() || (tiling.element_bytes > 0 && tiling.element_bytes <= widest_element));
  return has_tile && tiling.stages.value_or(1) < largest &&
         (tiling.products == 0 || (is_size(tiling.products) && is_size(tiling.depth) && tiling.tile.size() == 2));
}

void validate(const Report& report, const KernelReport& kernel) {
  if (kernel.device && (*kernel.device < 0 || *kernel.device >= std::ssize(report.devices))) {
    throw InputError(concat("there is no device ", *kernel.device));
  }
  if (kernel.run < 0 || kernel.run >= std::ssize(report.runs)) throw InputError(concat("there is no run ", kernel.run));
  const Observation& observation = kernel.observation;
  for (const auto& size : {observation.launch.grid, observation.launch.block, observation.launch.cluster}) {
    if (size) parse_dim3(concat((*size)[0], ",", (*size)[1], ",", (*size)[2]));
  }
  constexpr std::int64_t largest = std::int64_t{1} << 40;
  for (const std::int64_t amount :
       {observation.resources.static_shared_bytes.value_or(0), observation.launch.dynamic_shared_bytes.value_or(0),
        observation.launch.carveout_bytes.value_or(0), std::int64_t{observation.resources.registers.value_or(0)}}) {
    if (amount < 0 || amount > largest) throw InputError(concat("a resource of ", amount, " is out of range"));
  }
  if (observation.reported.blocks_per_sm > kMostBlocksPerSm)
    throw InputError("it reports more than 1,024 blocks per SM");
  if (observation.tiling && !is_possible(*observation.tiling)) throw InputError("its tiling is out of range");
  if (observation.time_us && *observation.time_us <= 0) throw InputError("time_us must be more than 0");
}

// The bounds lie far beyond any measurement, but keep the model's sums and products from overflowing.
double bounded(double size) { return size == 0 ? 0 : std::clamp(size, 1e-24, 1e24); }
std::int64_t bounded(std::int64_t size) { return std::min<std::int64_t>(size, 1'000'000'000'000'000'000); }
int bounded(int size) { return std::min(size, 1 << 24); }

// Stored files with any figures must still open, so absurd figures are clamped rather than refused. Returns the keys of
// those that were clamped.
template <class Value>
std::set<std::string> bring_into_range(Value& value) {
  std::set<std::string> keys;
  for_numbers_in(value, [&]<class Number>(std::string_view key, Number& number) {
    if (key == "extra_metrics" || key == "rank" || key == "process") return;  // The model does not compute with these.
    const Number least = key == "change" ? -bounded(std::numeric_limits<Number>::max()) : 0;
    const Number kept = number < 0 ? std::max(number, least) : bounded(number);
    if (std::exchange(number, kept) != kept) keys.emplace(key);
  });
  return keys;
}

// Follows "dram.latency_cycles" as far as the document has it.
const Json& value_at(const Json& document, std::string_view keys) {
  const Json* value = &document;
  for (const std::string_view key : split(keys, '.')) {
    const Json* member = Decoder(*value, UnknownKeys::ignore).take(key);
    if (member == nullptr) break;
    value = member;
  }
  return *value;
}

void validate_kernel_indices(const Report& report) {
  const auto require = [&](std::optional<int> index) {
    if (index && (*index < 0 || *index >= std::ssize(report.kernels)))
      throw InputError(concat("there is no kernel ", *index));
  };
  for (const Run& run : report.runs) {
    if (!run.sweep) continue;
    require(run.sweep->best);
    for (const int tie : run.sweep->ties) require(tie);
  }
  if (report.gate) {
    for (const Violation& violation : report.gate->violations) require(violation.kernel);
  }
  if (report.comparison) {
    for (const Change& change : report.comparison->changes) require(change.kernel);
  }
}

}  // namespace

bool is_report(const Json& document) {
  return document.is_object() && document.contains("format") && document["format"] == kReportFormat;
}

Report read_report(const Json& document) {
  if (!is_report(document)) throw InputError(concat("it is no report: it lacks \"format\": \"", kReportFormat, "\""));
  Decoder decoder(document, UnknownKeys::ignore);
  read_heading(decoder, kReportFormat, kFormatVersion);
  Report report;
  fields(decoder, report);
  for (const DeviceProfile& device : report.devices) with_context("device " + device.name, [&] { validate(device); });
  for (const KernelReport& kernel : report.kernels)
    with_context("kernel " + kernel.key, [&] { validate(report, kernel); });
  validate_kernel_indices(report);
  for (KernelReport& kernel : report.kernels) {
    if (kernel.observation.simulation) kernel.observation.simulation->counters.source = CounterSource::simulated;
    for (Finding& finding : kernel.assessment.findings) {
      if (finding.blamed) finding.location = concat(finding.blamed->file, ":", finding.blamed->line);
    }
  }
  const std::set<std::string> moved = bring_into_range(report);
  if (!moved.empty() && !report.runs.empty()) {
    Run& run = report.runs.front();
    run.notes.push_back(concat("The saved report had impossible figures, for which the nearest possible ones stand: ",
                               join({moved.begin(), moved.end()}, ", "), "."));
    run.unread.push_back(run.notes.back());
  }
  return report;
}

DeviceProfile read_profile(const Json& document) {
  if (is_report(document)) {
    const Report report = read_report(document);
    if (report.devices.size() != 1)
      throw InputError(concat("the report has ", report.devices.size(), " devices, not one"));
    return report.devices.front();
  }
  Decoder decoder(document, UnknownKeys::refuse);
  read_heading(decoder, kProfileFormat, kFormatVersion);
  DeviceProfile profile;
  fields(decoder, profile);
  decoder.finish();
  try {
    validate(profile);
  } catch (const NotPositive& error) {
    throw JsonValueError(error, value_at(document, error.key));
  }
  bring_into_range(profile);
  if (profile.architecture && profile.architecture->name.empty()) {
    profile.architecture->name = profile.arch.empty() ? "custom" : profile.arch;
  }
  profile.arch = profile.limits().name;
  if (profile.name.empty()) profile.name = profile.display_name.empty() ? "custom" : profile.display_name;
  if (profile.display_name.empty()) profile.display_name = profile.name;
  return profile;
}

}  // namespace warpbound

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cctype>
#include <set>

#include "analyzer/gates/gate.hpp"
#include "analyzer/gates/pairing.hpp"
#include "models/summaries/program_findings.hpp"
#include "reports/formats.hpp"
#include "reports/json/format.hpp"
#include "tests/properties/generators.hpp"

namespace warpbound {
namespace {

void gate_against(Report& report, const Report& baseline) {
  apply_policy(report, {}, &baseline, [](const KernelReport& kernel) { return std::vector{kernel.observation.name}; });
}

Report reopened(const Report& report) { return read_report(parse_json(report_json(report))); }

RC_GTEST_PROP(ReportProperties, AReportSurvivesWritingAndReading, ()) {
  const Report report = draw::report();
  const Json lost = Json::diff(parse_json(report_json(report)), parse_json(report_json(reopened(report))));
  RC_ASSERT(lost.dump() == "[]");
}

RC_GTEST_PROP(ReportProperties, AReportNeverFailsAGateAgainstItself, ()) {
  Report report = draw::report();
  Report baseline = reopened(report);
  std::ranges::reverse(baseline.kernels);
  assess_all(baseline, {});
  gate_against(report, baseline);
  RC_ASSERT(report.gate->passed);
  RC_ASSERT(report.comparison->changes.empty());
}

RC_GTEST_PROP(ReportProperties, KeysAreUniqueAndNoKernelIsPairedTwice, ()) {
  const Report baseline = draw::report();
  const Report report = draw::report();
  std::set<std::string> keys;
  for (const KernelReport& kernel : report.kernels) RC_ASSERT(keys.insert(kernel.key).second);
  std::set<const KernelReport*> taken;
  for (const KernelReport* partner : pair_kernels(baseline, report)) {
    if (partner != nullptr) RC_ASSERT(taken.insert(partner).second);
  }
}

// With a figure in each part that a source may leave out.
Report full_report() {
  Observation launch = draw::launch();
  launch.resources.barriers = 1;
  launch.resources.spill_load_bytes = 8;
  launch.resources.max_threads = 1024;
  launch.launch.carveout_bytes = 200 * kKiB;
  launch.launch.cluster = Dim3{1, 1, 1};
  launch.reported = {.blocks_per_sm = 2, .active_clusters = 100};
  launch.reported.limits[Resource::registers] = 2;
  launch.timing = {.spread = 0.01, .cache = CacheState::warm, .total_us = 5000};
  if (draw::chance(2)) launch.timing.launch_count = 5;
  launch.experiments = {{2, 100, 1000}, {1, 100, 1900}, {2, 50, 1100}};
  launch.buffers = {{1, kGiB, 10, 0}};
  launch.lines = {{"k.cu", 3, 0.5, {{"memory", 1}}}};
  Report report = sample::unassessed_report({launch});
  DeviceProfile& device = report.devices.front();
  device.architecture = Architecture(device.limits());
  device.dram.read_queueing = device.dram.copy_queueing = 0.1;
  device.shared = {.peak_gb_per_s = 30'000, .read_gb_per_s = 29'000};
  device.pipes[Pipe::fp64] = {800, 790, 8};
  for (const char* name : {"dram_read", "dram_copy"})
    device.curves.push_back({name, "x", "y", {{1e3, 300}, {4e4, 3000}}});
  Run& run = report.runs.front();
  run.command = draw::one_of(std::array{"analyze", "inspect", "occupancy", "devices", "sweep", "profile"});
  if (run.command == "sweep") run.sweep = {.best = 0, .noise = 0.01};
  if (run.command == "profile")
    run.program = {.launch_count = 5,
                   .kernel_time_us = 5000,
                   .span_us = 6000,
                   .idle_time_us = 900,
                   .transfers = {{.count = 1, .bytes = 1e6, .time_us = 100}}};
  return report;
}

bool is_accepted(const Json& document) {
  try {
    read_report(document);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// What the reader makes of the report after some of its numbers were edited, as far as it takes the edits.
Report edited(const Report& report) {
  static const Json odd = Json::parse(
      "[null, 0, 0, 0, 1, -1, 3, 1024, 2147483647, -2147483648, 1099511627776, 9223372036854775807,"
      " -9223372036854775808, 0.5, -0.5, 5e-324, 1e-300, 1e30, 1e308, -1e308]");
  Json document = parse_json(report_json(report));
  std::vector<std::string> places;
  const Json leaves = document.flatten();
  for (const auto& leaf : leaves.items()) {
    if (leaf.value().is_number()) places.push_back(leaf.key());
  }
  for (int edits = draw::between(1, 12); edits > 0; --edits) {
    const std::string place = draw::one_of(places);
    Json& value = document[Json::json_pointer(place)];
    const Json before = std::exchange(value, draw::one_of(odd));
    if (!is_accepted(document)) value = before;
    if (value != before) RC_LOG() << place << " = " << value << "\n";
  }
  return read_report(document);
}

// "nan" or "inf" as a number, with the text around it; empty where there is none.
std::string non_finite_text(const std::string& text) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
  };
  for (const char* word : {"nan", "inf"}) {
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      if (!is_letter(at - 1) && (!is_letter(at + 3) || text[at + 3] == 'x'))
        return text.substr(at - std::min<std::size_t>(at, 60), 120);
    }
  }
  return "";
}

void require_finite_output(const Report& report) {
  RC_ASSERT(non_finite_keys(report) == std::vector<std::string>{});
  for (const Format& format : formats())
    RC_ASSERT(non_finite_text(format.write(report, {.verbose = true})) == std::string());
}

RC_GTEST_PROP(ReportProperties, NoObservationThatTheReaderAcceptsGivesNanOrACrash, ()) {
  Report report = edited(full_report());
  DeviceProfile other = sample::gpu();
  other.name = "other";
  other.arch = "sm_86";
  assess_all(report, {other});
  summarize_programs(report);
  const Report baseline = sample::report_of({sample::described(4), report.kernels.front().observation});
  if (draw::chance(2)) gate_against(report, baseline);
  require_finite_output(report);
}

RC_GTEST_PROP(ReportProperties, NoAssessmentThatTheReaderAcceptsGivesNanOrACrash, ()) {
  Report report = full_report();
  assess_all(report, {});
  summarize_programs(report);
  report.kernels.front().assessment.occupancy.curves = {{"registers", "x", "y", {{8, 1}, {255, 0.125}}}};
  require_finite_output(edited(report));
}

}  // namespace
}  // namespace warpbound

#include <algorithm>
#include <cmath>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/queueing/estimate.hpp"
#include "models/wording/labels.hpp"
#include "reports/labels.hpp"
#include "reports/text/text_report.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kUsualRows = 3;

// The FP32 bar may stand for an FP16 pipe, and the issue bar for the whole SM.
std::optional<std::string_view> stand_in_label(const KernelReport& kernel, Unit unit) {
  const Bottleneck& bottleneck = kernel.assessment.bottleneck;
  const bool follows_fp16 = bottleneck.share_of(Limiter::fp16) > 0;
  if (unit == Unit::fp32 && (follows_fp16 || bottleneck.limiter == Limiter::fp16)) return "FP16";
  if (unit != Unit::issue) return std::nullopt;
  const Counters& counters = kernel.observation.counters;
  const bool is_roll_up = kernel.assessment.utilization[unit] > counters.or_zero(Counter::issue_busy) + 0.01 &&
                          counters.has(Counter::sm_busy) && !counters.has(Counter::fma_busy);
  if (is_roll_up || (bottleneck.verdict == Verdict::compute && !bottleneck.limiter)) return "SM";
  return std::nullopt;
}

void add_unit_rows(std::vector<Row>& rows, const KernelReport& kernel, bool verbose) {
  const Assessment& assessment = kernel.assessment;
  constexpr auto labels = enum_table<Unit, std::string_view>({{Unit::dram, "DRAM"},
                                                              {Unit::l2, "L2"},
                                                              {Unit::l1_shared, "L1/shared"},
                                                              {Unit::fp32, "FP32"},
                                                              {Unit::fp64, "FP64"},
                                                              {Unit::integer, "Integer"},
                                                              {Unit::special, "Special"},
                                                              {Unit::tensor, "Tensor"},
                                                              {Unit::issue, "Issue"},
                                                              {Unit::block_start, "Block starts"}});
  constexpr double worth_showing = 0.05;
  const auto& shares = assessment.utilization;
  auto units = all_of<Unit>();
  std::stable_sort(units.begin(), units.end(), [&](Unit a, Unit b) { return shares[a] > shares[b]; });
  for (const Unit unit : units) {
    const bool matters = rows.empty() || (rows.size() < kUsualRows && shares[unit] >= worth_showing);
    if (!shares[unit] || !(verbose || matters)) continue;
    const Roofline& roofline = assessment.roofline;
    std::string detail = percent_text(*shares[unit]);
    detail.insert(0, 5 - std::min<std::size_t>(4, detail.size()), ' ');
    if (unit == Unit::dram && roofline.dram_gb_per_s && roofline.dram_ceiling_gb_per_s) {
      detail += concat("   ", rate_text(*roofline.dram_gb_per_s, "B"), " of ",
                       rate_text(*roofline.dram_ceiling_gb_per_s, "B"));
    }
    rows.push_back({std::string(stand_in_label(kernel, unit).value_or(labels[unit])), bar(*shares[unit]) + detail});
  }
}

void add_share_rows(std::vector<Row>& rows, const Assessment& assessment) {
  if (assessment.bottleneck.shares) rows.push_back({"Time follows", shares_label(assessment.bottleneck)});
  if (assessment.headroom)
    rows.push_back({"Headroom", concat(speedup_text(*assessment.headroom), " if all latency were hidden")});
}

void add_littles_law_rows(std::vector<Row>& rows, const LittlesLaw& law) {
  if (law.bytes_in_flight_per_sm) {
    rows.push_back({"In flight",
                    concat(bytes_text(*law.bytes_in_flight_per_sm), " of reads per SM",
                           law.latency_cycles ? concat(", ", number_text(*law.latency_cycles), " cycles each") : "")});
  }
  if (!law.bytes_needed_per_sm || !law.ideal_bytes_per_sm) return;
  rows.push_back(
      {"DRAM needs",
       concat(bytes_text(*law.bytes_needed_per_sm), " per SM",
              law.warps_needed_per_sm ? concat(", or ", number_text(std::ceil(*law.warps_needed_per_sm)), " such warps")
                                      : "",
              " (idle latency x peak: ", bytes_text(*law.ideal_bytes_per_sm), ", ",
              plural(std::llround(*law.ideal_bytes_per_sm / kLineBytes), "line"), ")")});
}

void add_launch_rows(std::vector<Row>& rows, const KernelReport& kernel, bool verbose) {
  const Observation& observation = kernel.observation;
  const Occupancy& occupancy = kernel.assessment.occupancy;
  if (occupancy.blocks_per_sm > 0 && occupancy.theoretical) {
    rows.push_back(
        {"Occupancy",
         concat(percent_text(*occupancy.theoretical), " possible",
                occupancy.achieved ? concat(", ", percent_text(*occupancy.achieved), " achieved") : "", " (",
                plural(*occupancy.blocks_per_sm, "block"), " per SM, limited by ", limiters_label(occupancy), ")")});
  } else if (occupancy.achieved) {
    rows.push_back(
        {"Occupancy",
         concat(percent_text(*occupancy.achieved), " achieved",
                occupancy.blocks_per_sm ? concat(" (", plural(*occupancy.blocks_per_sm, "block"), " per SM)") : "")});
  }
  const Resources& resources = observation.resources;
  if (resources.registers) {
    // A description that leaves out shared memory means 0, but in a recording it is unknown.
    const bool knows_shared =
        resources.static_shared_bytes || observation.launch.dynamic_shared_bytes || !observation.timing.launch_count;
    const auto shared = resources.static_shared_bytes.value_or(0) + observation.launch.dynamic_shared_bytes.value_or(0);
    rows.push_back({"Resources",
                    concat(plural(*resources.registers, "register"),
                           knows_shared ? concat(", ", bytes_text(static_cast<double>(shared)), " shared") : "",
                           resources.stack_bytes > 0 ? concat(", ", *resources.stack_bytes, " B stack") : "",
                           spilled_bytes(resources) > 0 ? concat(", ", spilled_bytes(resources), " B spilled") : "")});
  }
  const Timing& timing = observation.timing;
  if (timing.launch_count && timing.spread && timing.cache) {
    rows.push_back(
        {"Timing", concat("median of ", timing.timed_launches(), " launches, spread ", percent_text(*timing.spread),
                          ", ", name_of(*timing.cache), " L2", timing.refilled ? ", buffers restored" : "")});
  }
  if (observation.sampling) {
    rows.push_back({"Sampled", concat(count_text(observation.sampling->launches), " of its launches, every ",
                                      time_text(observation.sampling->interval_us))});
  }
  if (!observation.scopes.empty()) {
    std::vector<std::string> names;
    for (const Scope& scope : observation.scopes) {
      if (verbose || names.size() < kUsualRows) names.push_back(scope.name);
    }
    rows.push_back({"Launched in", join(names, ", ")});
  }
  const Roofline& roofline = kernel.assessment.roofline;
  if (roofline.flops_per_byte > 0.0 && roofline.ridge_flops_per_byte) {
    rows.push_back(
        {"Roofline",
         concat(number_text(*roofline.flops_per_byte), " FLOP per byte (ridge at ",
                number_text(*roofline.ridge_flops_per_byte), ")",
                roofline.gflop_per_s ? ", " + rate_text(*roofline.gflop_per_s, "FLOP") : "",
                roofline.flops_basis == FlopsBasis::estimated ? " if its operands have 16 bits" : "",
                roofline.share_of_roof ? concat(", ", percent_text(*roofline.share_of_roof), " of the roof") : "")});
  }
  if (verbose && observation.launch.grid && observation.launch.block) {
    rows.push_back(
        {"Launch",
         concat("grid ", size_label(*observation.launch.grid), ", block ", size_label(*observation.launch.block),
                occupancy.waves ? concat(", ", number_text(occupancy.waves->count), " waves") : "")});
  }
}

}  // namespace

void write_kernel_figures(Page& page, const KernelReport& kernel, bool verbose) {
  const Assessment& assessment = kernel.assessment;
  std::vector<Row> rows;
  add_unit_rows(rows, kernel, verbose);
  add_share_rows(rows, assessment);
  const bool about_memory = assessment.bottleneck.verdict != Verdict::compute;
  if (verbose || about_memory) add_littles_law_rows(rows, assessment.littles_law);
  add_launch_rows(rows, kernel, verbose);
  page.table(rows, "ll");
}

}  // namespace warpbound

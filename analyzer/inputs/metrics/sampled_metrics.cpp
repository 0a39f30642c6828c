#include "analyzer/inputs/metrics/sampled_metrics.hpp"

#include "models/base/strings.hpp"
#include "models/data/architecture.hpp"

namespace warpbound {
namespace {

using enum Counter;

// `part` is the metric's weight in the counter.
SampledMetric share_of(Counter counter, std::string_view base, double part = 1) {
  return {counter, concat(base, ".avg.pct_of_peak_sustained_elapsed"), part / 100};
}

std::string issued_to(std::string_view pipe) { return concat("sm__inst_executed_pipe_", pipe, "_realtime"); }
std::string active_in(std::string_view pipe) { return concat("sm__pipe_", pipe, "_cycles_active_realtime"); }

constexpr std::string_view kL1Misses = "l1tex__m_l1tex2xbar_req_cycles_active";

bool is_integrated_chip(std::string_view chip) { return chip.ends_with('B'); }

// Hopper and the data centre's Blackwell have counters that are wired for sampling.
bool has_triage_counters(std::string_view chip) {
  return chip == "GH100" || (chip.starts_with("GB1") && !is_integrated_chip(chip));
}

std::vector<SampledMetric> triage_pipes(std::string_view chip, const std::string& tpc, const std::string& sm) {
  const std::string heavy = tpc + (chip == "GH100" ? issued_to("fmaheavy") : active_in("fmaheavy"));
  return {share_of(tensor_busy, tpc + active_in("tensor")),
          share_of(alu_busy, tpc + issued_to("alu")),
          share_of(fma_heavy_busy, heavy),
          share_of(fma_busy, heavy, 0.5),
          share_of(fma_busy, tpc + issued_to("fmalite"), 0.5),
          share_of(fp64_busy, tpc + active_in("fp64")),
          share_of(l1_miss_busy, concat(sm, kL1Misses, "_realtime")),
          {l2_bytes_read, sm + "l1tex__m_xbar2l1tex_read_sectors_realtime.sum", kSectorBytes}};
}

std::vector<SampledMetric> plain_pipes(std::string_view chip) {
  const SampledMetric alu = share_of(alu_busy, issued_to("alu"));
  const SampledMetric fma = share_of(fma_busy, issued_to("fma"));
  const SampledMetric heavy = share_of(fma_heavy_busy, issued_to("fmaheavy"));
  const SampledMetric tensor = share_of(tensor_busy, active_in("tensor") + (chip.starts_with("AD") ? "_v2" : ""));
  const SampledMetric misses = share_of(l1_miss_busy, kL1Misses);
  // Turing's tensor cores share this pipe with FP16 arithmetic.
  if (chip.starts_with("TU")) return {share_of(tensor_busy, active_in("shared")), alu, fma};
  if (chip == "GA100") return {tensor, alu, fma, misses};
  if (chip == "GB10B") return {tensor, alu, share_of(fp64_busy, "sm__inst_executed_pipe_fp64")};
  if (chip.starts_with("GB")) {
    return {share_of(tensor_busy, "sm__pipe_tensor_cycles_active"),
            heavy,
            misses,
            {l2_bytes_read, "l1tex__m_xbar2l1tex_read_sectors_realtime.sum", kSectorBytes}};
  }
  return {
      tensor, alu, heavy, share_of(fma_busy, issued_to("fmaheavy"), 0.5), share_of(fma_busy, issued_to("fmalite"), 0.5),
      misses};
}

}  // namespace

std::vector<SampledMetric> sampled_metrics(std::string_view chip) {
  const bool is_triage = has_triage_counters(chip);
  const std::string tpc = is_triage ? "TPC.TriageCompute." : "";
  const std::string sm = is_triage ? "SM_A.TriageCompute." : "";
  const std::string dram = chip.starts_with("GB2") ? "dram__bytes_op_" : "dram__bytes_";
  std::vector<SampledMetric> metrics{
      {cycles, "sm__cycles_elapsed.avg"},
      {dram_bytes_read, dram + "read.sum"},
      {dram_bytes_written, dram + "write.sum"},
      share_of(dram_busy, dram + "read"),
      share_of(dram_busy, dram + "write"),
      {instructions, tpc + "sm__inst_executed_realtime.sum"},
      share_of(issue_busy, tpc + "sm__inst_executed_realtime"),
      share_of(l1_data_busy, sm + "l1tex__data_pipe_lsu_wavefronts"),
      share_of(l2_tag_busy, "lts__t_requests"),
      share_of(l2_data_busy, "lts__t_sectors"),
      {active_cycles, tpc + "sm__cycles_active.avg"},
      {warp_cycles, is_triage ? "sm__warps_active.sum" : "sm__warps_active_realtime.sum"},
      share_of(special_busy, sm + issued_to("xu"))};
  for (SampledMetric& pipe : is_triage ? triage_pipes(chip, tpc, sm) : plain_pipes(chip))
    metrics.push_back(std::move(pipe));
  // On an integrated GPU, the metrics that replace DRAM's cannot be sampled.
  if (is_integrated_chip(chip))
    std::erase_if(metrics, [](const SampledMetric& metric) { return metric.name.starts_with("dram__"); });
  // On Turing this would take a second pass.
  if (chip.starts_with("TU"))
    std::erase_if(metrics, [](const SampledMetric& metric) { return metric.counter == dram_busy; });
  return metrics;
}

bool has_timed_sampling(std::string_view chip) { return !chip.starts_with("TU") && chip != "GA100"; }

}  // namespace warpbound

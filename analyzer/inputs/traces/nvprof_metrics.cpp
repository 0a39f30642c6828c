#include "analyzer/inputs/traces/nvprof_metrics.hpp"

#include <algorithm>
#include <string>

#include "models/data/architecture.hpp"

namespace warpbound {
namespace {

struct NvprofMetric {
  const char* name;
  Counter counter;
  double scale = 1;
};

// Where two metrics give the same counter, the later one is better and wins.
const std::initializer_list<NvprofMetric> kNvprofMetrics{
    {"dram_read_transactions", Counter::dram_bytes_read, kSectorBytes},
    {"dram_read_bytes", Counter::dram_bytes_read},
    {"dram_write_transactions", Counter::dram_bytes_written, kSectorBytes},
    {"dram_write_bytes", Counter::dram_bytes_written},
    {"l2_tex_read_transactions", Counter::l2_bytes_read, kSectorBytes},
    {"l2_tex_hit_rate", Counter::l2_hit_rate, 0.01},
    {"global_hit_rate", Counter::l1_hit_rate, 0.01},
    {"issue_slot_utilization", Counter::issue_busy, 0.01},
    {"inst_executed", Counter::instructions},
    {"gld_efficiency", Counter::global_load_bytes_per_sector, kSectorBytes / 100.0},
    {"gst_efficiency", Counter::global_store_bytes_per_sector, kSectorBytes / 100.0},
    {"flop_count_sp_fma", Counter::fp32_fma},
    {"flop_count_sp_add", Counter::fp32_add},
    {"flop_count_sp_mul", Counter::fp32_mul},
    {"flop_count_dp_fma", Counter::fp64_fma},
    {"flop_count_dp_add", Counter::fp64_add},
    {"flop_count_dp_mul", Counter::fp64_mul}};

// Where several levels give the same counter, the highest wins.
const std::initializer_list<NvprofMetric> kNvprofLevels{{"dram_utilization", Counter::dram_busy},
                                                        {"l2_utilization", Counter::l2_busy},
                                                        {"tex_utilization", Counter::l1_busy},
                                                        {"shared_utilization", Counter::l1_busy},
                                                        {"l1_shared_utilization", Counter::l1_busy},
                                                        {"alu_fu_utilization", Counter::alu_busy},
                                                        {"single_precision_fu_utilization", Counter::fma_busy},
                                                        {"double_precision_fu_utilization", Counter::fp64_busy},
                                                        {"half_precision_fu_utilization", Counter::fp16_busy},
                                                        {"special_fu_utilization", Counter::special_busy},
                                                        {"tensor_precision_fu_utilization", Counter::tensor_busy}};

std::optional<double> metric_of(const Observation& observation, const std::string& name) {
  const auto found = observation.extra_metrics.find(name);
  return found == observation.extra_metrics.end() ? std::nullopt : std::optional(found->second);
}

// nvprof prints no time beside metrics, but bytes over their rate give it. The largest count is the least rounded.
std::optional<double> implied_time_us(const Observation& observation) {
  std::optional<double> time_us;
  double most_bytes = 0;
  for (const std::string path : {"dram_read", "dram_write", "l2_read", "l2_write"}) {
    const double bytes = metric_of(observation, path + "_bytes")
                             .value_or(kSectorBytes * metric_of(observation, path + "_transactions").value_or(0));
    const double rate = metric_of(observation, path + "_throughput").value_or(0);
    if (bytes <= most_bytes || rate < 1) continue;
    most_bytes = bytes;
    time_us = 1e6 * bytes / rate;
  }
  return time_us;
}

}  // namespace

void interpret_nvprof_metrics(Observation& observation) {
  Counters& counters = observation.counters;
  for (const NvprofMetric& metric : kNvprofMetrics) {
    if (const auto value = metric_of(observation, metric.name)) counters[metric.counter] = *value * metric.scale;
  }
  // A broadcast makes an efficiency exceed 100%, and 0% means that there was no access.
  for (const Counter counter : {Counter::global_load_bytes_per_sector, Counter::global_store_bytes_per_sector})
    counters[counter] = counters[counter] > 0.0 ? std::min(counters[counter], {double{kSectorBytes}}) : std::nullopt;

  observation.time_us = counters[Counter::duration_us] = implied_time_us(observation);
  if (observation.time_us)
    observation.notes.emplace_back("Its time is its bytes over their rate, as nvprof gives them.");
  const bool has_dram_rate =
      observation.time_us && counters.has(Counter::dram_bytes_read) && counters.has(Counter::dram_bytes_written);
  bool has_levels = false;
  for (const NvprofMetric& metric : kNvprofLevels) {
    const auto level = metric_of(observation, metric.name);
    if (!level || (metric.counter == Counter::dram_busy && has_dram_rate)) continue;
    // Level 1 begins just above idle, and 10 ends at the peak.
    counters[metric.counter] = std::max(counters.or_zero(metric.counter), (std::min(*level, 10.0) - 0.5) / 10);
    has_levels = true;
  }
  if (has_levels)
    observation.notes.emplace_back("nvprof gives a unit's use in ten levels; each is taken at its middle.");
  if (const auto occupancy = metric_of(observation, "achieved_occupancy"); occupancy > 0.0 && occupancy <= 1.0)
    observation.reported.achieved_occupancy = occupancy;
}

void add_dram_share(const DeviceProfile& device, Observation& observation) {
  const auto read = metric_of(observation, "dram_read_throughput");
  const auto written = metric_of(observation, "dram_write_throughput");
  Counters& counters = observation.counters;
  const bool has_bytes = counters.has(Counter::dram_bytes_read) && counters.has(Counter::dram_bytes_written);
  if (read && written && !has_bytes && device.dram.peak_gb_per_s > 0.0)
    counters[Counter::dram_busy] = (*read + *written) / 1e9 / *device.dram.peak_gb_per_s;
}

}  // namespace warpbound

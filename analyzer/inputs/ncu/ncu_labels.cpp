#include "analyzer/inputs/ncu/ncu_labels.hpp"

#include <map>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

enum class Dimension { other, time, bytes, frequency };

struct SimpleUnit {
  Dimension dimension = Dimension::other;
  double scale = 1;
};

SimpleUnit simple_unit(std::string_view unit) {
  static const std::map<std::string, double, std::less<>> times{{"ns", 1},        {"nsecond", 1},   {"us", 1e3},
                                                                {"usecond", 1e3}, {"\u00b5s", 1e3}, {"ms", 1e6},
                                                                {"msecond", 1e6}, {"s", 1e9},       {"second", 1e9}};
  static const std::map<std::string, double, std::less<>> prefixes{{"", 1},    {"k", 1e3},  {"m", 1e6},
                                                                   {"g", 1e9}, {"t", 1e12}, {"p", 1e15}};
  if (const auto time = times.find(unit); time != times.end()) return {Dimension::time, time->second};
  for (const std::string_view base : {"byte", "hz"}) {
    if (!unit.ends_with(base)) continue;
    const auto prefix = prefixes.find(unit.substr(0, unit.size() - base.size()));
    if (prefix == prefixes.end()) throw InputError(concat("unknown unit '", unit, "'"));
    return {base == "byte" ? Dimension::bytes : Dimension::frequency, prefix->second};
  }
  return {};
}

// These come in several sizes, so taking an unknown or missing unit for the smallest would misread them.
bool suits(std::string_view metric, SimpleUnit above, SimpleUnit below) {
  if (contains(metric, ".pct")) return true;
  if (metric.starts_with("gpu__time_duration")) return above.dimension == Dimension::time;
  if (metric.ends_with(".per_second") && above.dimension != Dimension::frequency && below.dimension != Dimension::time)
    return false;
  const bool counts_bytes = contains(metric, "_bytes") || metric.starts_with("launch__shared_mem");
  return !counts_bytes || above.dimension == Dimension::bytes;
}

}  // namespace

std::string metric_of_label(std::string_view label, std::string_view unit) {
  const std::string of_elapsed = ".avg.pct_of_peak_sustained_elapsed";
  static const std::map<std::string, std::string, std::less<>> metrics{
      {"duration", "gpu__time_duration.sum"},
      {"elapsed cycles", "gpc__cycles_elapsed.max"},
      {"sm active cycles", "sm__cycles_active.avg"},
      {"sm frequency", "gpc__cycles_elapsed.avg.per_second"},
      {"dram frequency", "dram__cycles_elapsed.avg.per_second"},
      {"dram throughput", "gpu__dram_throughput" + of_elapsed},
      {"sol dram", "gpu__dram_throughput" + of_elapsed},
      {"l2 cache throughput", "lts__throughput" + of_elapsed},
      {"sol l2 cache", "lts__throughput" + of_elapsed},
      {"l1/tex cache throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
      {"sol l1/tex cache", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
      {"compute (sm) throughput", "sm__throughput" + of_elapsed},
      {"compute (sm) [%]", "sm__throughput" + of_elapsed},
      {"sm [%]", "sm__throughput" + of_elapsed},
      {"issued ipc active", "sm__inst_issued.avg.per_cycle_active"},
      {"l1/tex hit rate", "l1tex__t_sector_hit_rate.pct"},
      {"l2 hit rate", "lts__t_sector_hit_rate.pct"},
      {"executed instructions", "smsp__inst_executed.sum"},
      {"avg. active threads per warp", "smsp__thread_inst_executed_per_inst_executed.ratio"},
      {"achieved active warps per sm", "sm__warps_active.avg.per_cycle_active"},
      {"block size", "launch__block_size"},
      {"grid size", "launch__grid_size"},
      {"cluster size", "launch__cluster_size"},
      {"max active clusters", "launch__cluster_max_active"},
      {"registers per thread", "launch__registers_per_thread"},
      {"shared memory configuration size", "launch__shared_mem_config_size"},
      {"dynamic shared memory per block", "launch__shared_mem_per_block_dynamic"},
      {"static shared memory per block", "launch__shared_mem_per_block_static"},
      {"# sms", "launch__sm_count"},
      {"block limit barriers", "launch__occupancy_limit_barriers"},
      {"block limit sm", "launch__occupancy_limit_blocks"},
      {"block limit registers", "launch__occupancy_limit_registers"},
      {"block limit shared mem", "launch__occupancy_limit_shared_mem"},
      {"block limit warps", "launch__occupancy_limit_warps"}};
  std::string name = lowercase(label);
  // Two sections use this label: one for a share of peak, one for DRAM's bytes per second.
  if (name == "memory throughput" && contains(unit, "/")) return "dram__bytes.sum.per_second";
  const auto found = metrics.find(name);
  return found == metrics.end() ? name : found->second;
}

double unit_scale(std::string_view metric, std::string_view unit) {
  constexpr double nanoseconds_per_second = 1e9;
  const std::string text = lowercase(unit);
  const std::size_t slash = text.find('/');
  const SimpleUnit above = simple_unit(text.substr(0, slash));
  const SimpleUnit below = slash == std::string::npos ? SimpleUnit{} : simple_unit(text.substr(slash + 1));
  if (!suits(metric, above, below)) {
    throw InputError(unit.empty()
                         ? "it has no unit; keep the export's units, which on the raw page are the row below the header"
                         : concat("unknown unit '", unit, "'; Nsight Compute writes such as us, Kbyte and Gbyte/s"));
  }
  return below.dimension == Dimension::time ? above.scale * nanoseconds_per_second / below.scale : above.scale;
}

}  // namespace warpbound

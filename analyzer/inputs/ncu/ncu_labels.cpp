#include "analyzer/inputs/ncu/ncu_labels.hpp"

#include <map>
#include <optional>
#include <vector>

#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

using Spellings = std::map<std::string, std::string, std::less<>>;

// Each row is a metric and its labels, the newest first.
Spellings known_labels() {
  const auto elapsed = [](std::string_view base) { return concat(base, kShareOfElapsed); };
  const auto active = [](std::string_view base) { return concat(base, kShareOfActive); };
  const std::vector<std::pair<std::string, std::string_view>> rows{
      {"gpu__time_duration.sum", "duration|gpu__time_duration"},
      {"gpc__cycles_elapsed.max", "elapsed cycles|cycles"},
      {"sm__cycles_active.avg", "sm active cycles|average sm active cycles"},
      {"gpc__cycles_elapsed.avg.per_second", "sm frequency"},
      {"dram__cycles_elapsed.avg.per_second", "dram frequency|memory frequency"},
      {"dram__bytes.sum.per_second", "dram bandwidth"},
      {elapsed("gpu__compute_memory_throughput"), "memory throughput|memory [%]|sol memory"},
      {elapsed("gpu__dram_throughput"), "dram throughput|sol dram|sol fb"},
      {elapsed("lts__throughput"), "l2 cache throughput|sol l2 cache|sol l2"},
      {active("l1tex__throughput"), "l1/tex cache throughput|sol l1/tex cache|sol tex"},
      {elapsed("sm__throughput"), "compute (sm) throughput|compute throughput|compute (sm) [%]|sm [%]|sol sm"},
      {"sm__inst_issued.avg.per_cycle_active", "issued ipc active"},
      {"l1tex__t_sector_hit_rate.pct", "l1/tex hit rate|l1 hit rate"},
      {"lts__t_sector_hit_rate.pct", "l2 hit rate"},
      {"smsp__inst_executed.sum", "executed instructions"},
      {"smsp__inst_executed.avg", "avg. executed instructions per scheduler"},
      {"smsp__inst_issued.sum", "issued instructions"},
      {"smsp__thread_inst_executed_per_inst_executed.ratio", "avg. active threads per warp"},
      {"smsp__average_warps_issue_stalled_selected_per_issue_active.ratio", "selected"},
      {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed",
       "predicated-on ffma thread instructions executed per cycle"},
      {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum.per_cycle_elapsed",
       "predicated-on fadd thread instructions executed per cycle"},
      {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum.per_cycle_elapsed",
       "predicated-on fmul thread instructions executed per cycle"},
      {"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum.per_cycle_elapsed",
       "predicated-on dfma thread instructions executed per cycle"},
      {"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum.per_cycle_elapsed",
       "predicated-on dadd thread instructions executed per cycle"},
      {"smsp__sass_thread_inst_executed_op_dmul_pred_on.sum.per_cycle_elapsed",
       "predicated-on dmul thread instructions executed per cycle"},
      {"sm__warps_active.avg.per_cycle_active", "achieved active warps per sm"},
      {active("sm__warps_active"), "achieved occupancy"},
      {"sm__maximum_warps_avg_per_active_cycle", "theoretical active warps per sm"},
      {"sm__maximum_warps_per_active_cycle_pct", "theoretical occupancy"},
      {"launch__block_size", "block size"},
      {"launch__grid_size", "grid size"},
      {"launch__cluster_size", "cluster size"},
      {"launch__cluster_max_active", "max active clusters"},
      {"launch__registers_per_thread", "registers per thread|# registers"},
      {"launch__shared_mem_config_size", "shared memory configuration size"},
      {"launch__shared_mem_per_block_dynamic", "dynamic shared memory per block"},
      {"launch__shared_mem_per_block_static", "static shared memory per block"},
      {"launch__sm_count", "# sms"},
      {"launch__waves_per_multiprocessor", "waves per sm"},
      {"launch__occupancy_limit_barriers", "block limit barriers"},
      {"launch__occupancy_limit_blocks", "block limit sm"},
      {"launch__occupancy_limit_registers", "block limit registers"},
      {"launch__occupancy_limit_shared_mem", "block limit shared mem"},
      {"launch__occupancy_limit_warps", "block limit warps"}};
  Spellings metrics;
  for (const auto& [metric, labels] : rows) {
    for (const std::string_view label : split(labels, '|')) metrics.emplace(label, metric);
  }
  return metrics;
}

// The charts' labels are made of their metrics' names: "L2: T Sectors", once "SOL L2: T Sectors", and "Stall Wait".
std::optional<std::string> spelled_out(std::string_view label) {
  static const Spellings units{{"sm", "sm"}, {"l1", "l1tex"}, {"l2", "lts"}, {"dram", "dram"}, {"gpu", "gpu"}};
  const auto joined = [](std::string_view words) { return replace_all(std::string(words), " ", "_"); };
  constexpr std::string_view stall = "stall ", speed_of_light = "sol ";
  if (label.starts_with(stall))
    return concat("smsp__average_warps_issue_stalled_", joined(label.substr(stall.size())), "_per_issue_active.ratio");
  if (label.starts_with(speed_of_light)) label.remove_prefix(speed_of_light.size());
  const std::size_t colon = label.find(": ");
  const auto unit = units.find(label.substr(0, colon));
  if (colon == std::string_view::npos || unit == units.end()) return std::nullopt;
  return concat(unit->second, "__", joined(label.substr(colon + 2)), kShareOfElapsed);
}

}  // namespace

bool is_metric_name(std::string_view word) {
  return contains(word, "__") && word.find_first_of(" (<:") == std::string_view::npos &&
         (contains(word, ".") || word.starts_with("launch__") || word.starts_with("device__"));
}

std::vector<std::string> metrics_respelled_as(std::string_view label) {
  constexpr std::size_t longest = 200;
  const std::string spaced = regex_replace<"[^a-z0-9]+">(lowercase(label.substr(0, longest)), " ");
  const std::vector<std::string_view> parts = split(trim(spaced), ' ');
  const std::vector<std::string> words(parts.begin(), parts.end());
  if (words.size() < 3) return {};
  const auto joined = [](auto first, auto last) { return join({first, last}, "_"); };
  // A name is UNIT__COUNTER.ROLLUP.SUBMETRIC, and the word of a roll-up may also stand in the counter.
  std::vector<std::string> names;
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    if (!contains(" sum avg min max pct ratio ", concat(" ", *word, " "))) continue;
    names.push_back(concat(words[0], "__", joined(words.begin() + 1, word), ".", *word,
                           word + 1 == words.end() ? "" : ".", joined(word + 1, words.end())));
  }
  if (words[0] == "launch" || words[0] == "device" || words[1] == "maximum")
    names = {concat(words[0], "__", joined(words.begin() + 1, words.end()))};
  if (words[0] == "memory") names = {joined(words.begin(), words.end())};
  return names;
}

std::string metric_of_label(std::string_view label, std::string_view unit) {
  static const Spellings metrics = known_labels();
  std::string name = lowercase(label);
  if (const std::size_t open = name.rfind(" ("); open != std::string::npos && contains(name.substr(open), "_")) {
    if (name.ends_with(')')) return name.substr(open + 2, name.size() - open - 3);
    name.resize(open);  // The column was too narrow for the metric's name.
  }
  // Two sections use this label: one for a share of peak, one for DRAM's bytes per second.
  if (name == "memory throughput" && contains(unit, "/")) return "dram__bytes.sum.per_second";
  const auto found = metrics.find(name);
  return found != metrics.end() ? found->second : spelled_out(name).value_or(name);
}

}  // namespace warpbound

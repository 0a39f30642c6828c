#include "models/comparison.hpp"
#include "models/gate.hpp"
#include "models/gate_result.hpp"
#include "models/kernel_figures.hpp"
#include "models/kernel_identity.hpp"
#include "models/kernel_index.hpp"
#include "models/pairing.hpp"
#include "models/report.hpp"
#include "models/rules.hpp"
#include "user.hpp"

using namespace warpbound;

namespace {

std::vector<std::string> names(const KernelReport& kernel) { return {stable_name(kernel.observation)}; }

void use_reports(Report report) {
  const KernelReport kernel = report.kernels[0];
  CHECK(kernel.key == base_key(kernel.observation) && file_tag(kernel.observation) == "copy.cu");
  CHECK(shared_bytes_of(kernel) == 0 && spill_bytes_of(kernel) == 0 && block_size_of(kernel) == 256);
  CHECK(knows_occupancy(kernel) && share_of_peak_of(kernel) > 0 && !launch_failure_of(kernel));
  CHECK(report.device_of(kernel)->sm_count == 132 && summarize_sweep(report).best == 0);
  report.add(counted_copy(), 0);
  assign_keys(report);
  make_keys_unique(report);
  CHECK(report.kernels_by_run().at(0).at(1)->key == "copy(float*)@sm_90#2");
}

}  // namespace

void use_gates() {
  const Report baseline = report_of(counted_copy());
  use_reports(baseline);
  Observation slower = counted_copy();
  slower.time_us = 960;
  Report report = report_of(slower);

  const KernelPair pair{baseline.kernels[0], report.kernels[0]};
  CHECK(pair.slowdown() > kRunToRunDrift && pair.lost_blocks() == 0 && pair.noise() == 0);
  CHECK(change_of(pair)->kind == ChangeKind::worse);
  CHECK(compare(baseline, report, pair_kernels(baseline, report)).changes.size() == 1);

  CHECK(needs_baseline(Rule::max_slowdown) && !rule_description(Rule::max_registers).empty());
  CHECK(apply_rule(Rule::max_registers, {64}, report.kernels[0], nullptr).kind == Judgement::Kind::broken);
  const KernelIndex index(report, names);
  CHECK(index.selected_by({{"copy*"}}) == std::vector{0} && index.unmatched({{"absent"}}).size() == 1);

  Policy policy;
  policy.entries.emplace_back().limits[Rule::max_registers] = Limit{64};
  policy.exemptions.push_back({{{"copy*"}}, {Rule::max_registers}, "known"});
  apply_policy(report, policy, &baseline, names);
  const Gate& gate = *report.gate;
  CHECK(!gate.passed && gate.violations.at(0).rule == Rule::max_slowdown);
  CHECK(gate.violations.at(1).ruling == Ruling::exempt);
}

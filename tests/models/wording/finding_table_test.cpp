#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "models/base/strings.hpp"
#include "models/wording/finding_table.hpp"
#include "reports/json/format.hpp"
#include "support/json_text.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

using enum Counter;

struct Example {
  std::string id;     // as in JSON
  std::string words;  // of its sentence
  Observation launch;
  void (*change)(Observation&, DeviceProfile&) = [](Observation&, DeviceProfile&) {};
};

// Multiplies tiles on the tensor pipe, between barriers, and reads each byte 40 times.
Observation tiled_product(Counter stall) {
  Observation launch = sample::stalled_on(stall);
  Counters& counters = launch.counters;
  launch.launch.dynamic_shared_bytes = 2 * kKiB;
  counters[tensor_busy] = 0.2;
  counters[stall_barrier] = 0.05 * sample::kWarpCycles;
  counters[l2_bytes_read] = 4e9;
  counters[dram_bytes_read] = 1e8;
  counters[shared_wavefronts] = 8e9 / kLineBytes;
  return launch;
}

std::vector<Example> examples() {
  using namespace sample;
  using Gpu = DeviceProfile;
  return {
      {"small_grid", "has 10 blocks and the GPU holds 800", described(4),
       [](Observation& k, Gpu&) {
         k.launch.grid = Dim3{10, 1, 1};
       }},
      {"tail_wave", "The last of 2 waves has only 1 of 800", described(4),
       [](Observation& k, Gpu&) {
         k.launch.grid = Dim3{kWave + 1, 1, 1};
       }},
      {"block_launch", "threads per block instead of 32", short_blocks(32)},
      {"block_launch", "in a loop", short_blocks(256)},
      {"block_size", "such as 64", saturating(fma_busy),
       [](Observation& k, Gpu&) {
         k.launch.block = Dim3{33, 1, 1};
       }},
      {"bytes_in_flight", "about 4 bytes per thread. Load 16", stalled_on(stall_memory)},
      {"bytes_in_flight", "twice as many", stalled_on(stall_memory),
       [](Observation& k, Gpu&) { *k.counters[global_load_requests] /= 4; }},
      {"reuse", "through L2 about 40 times", tiled_product(stall_global_queue),
       [](Observation& k, Gpu&) { k.counters[l2_tag_busy] = 0.88; }},
      {"pipeline_depth", "cp.async", tiled_product(stall_memory)},
      {"work_per_thread", "loads 4 bytes per thread", saturating(l1_data_busy),
       [](Observation& k, Gpu&) {
         k.counters[global_store_requests] = 100 * kWave;
         k.counters[fp32_fma] = 0;
         k.counters[shared_wavefronts] = 6 * k.counters.or_zero(global_load_requests);
       }},
      {"misaligned", "5 sectors where 4 would do", saturating(l2_tag_busy),
       [](Observation& k, Gpu&) {
         *k.counters[global_load_sectors] *= 1.25;
         k.counters[global_load_bytes_per_sector] = 25.6;
       }},
      {"uncoalesced", "load touches 32 sectors where 4 would do", healthy(),
       [](Observation& k, Gpu&) {
         *k.counters[global_load_requests] /= 8;
         k.counters[global_load_bytes_per_sector] = 4;
       }},
      {"bank_conflicts", "90% of shared memory's cycles", saturating(l1_data_busy),
       [](Observation& k, Gpu&) {
         k.counters[shared_wavefronts] = 0.9 * kCycles * kSms;
         k.counters[shared_bank_conflicts] = 0.81 * kCycles * kSms;
       }},
      {"bank_conflicts", "by 16 bytes", saturating(l1_data_busy),
       [](Observation& k, Gpu&) {
         k.counters[shared_wavefronts] = 0.9 * kCycles * kSms;
         k.counters[shared_bank_conflicts] = 0.81 * kCycles * kSms;
         k.counters[tensor_busy] = 0.2;
       }},
      {"bank_conflicts", "contiguous along K", saturating(l1_data_busy),
       [](Observation& k, Gpu& gpu) {
         gpu.arch = "sm_90";
         k.tiling = {.tile = {64, 64}, .products = 1, .depth = 32, .element_bytes = 4};
         k.counters[shared_wavefronts] = 0.9 * kCycles * kSms;
         k.counters[shared_bank_conflicts] = 0.81 * kCycles * kSms;
         k.counters[tensor_busy] = 0.2;
       }},
      {"reuse", "through L2 about 40 times", tiled_product(stall_global_queue),
       [](Observation& k, Gpu&) {
         k.counters[l2_tag_busy] = 0.88;
         k.counters[local_load_sectors] = 1e-3 * k.counters.or_zero(global_load_sectors);
       }},
      {"misaligned", "element by element", tiled_product(stall_memory),
       [](Observation& k, Gpu&) {
         k.tiling = {3, {128, 128}, 1, 64, 2};
       }},
      {"work_per_thread", "64 elements for 256 threads", saturating(issue_busy),
       [](Observation& k, Gpu&) { k.tiling = {.tile = {64}, .element_bytes = 2}; }},
      {"work_per_thread", "64 rows for 256 threads", saturating(issue_busy),
       [](Observation& k, Gpu&) {
         k.tiling = {2, {64, 32}, 2, 64, 2, true};
         k.counters[tensor_busy] = 0.1;
         *k.counters[global_load_requests] /= 4;
       }},
      {"local_memory", "spills 64 bytes", saturating(l2_tag_busy),
       [](Observation& k, Gpu&) {
         k.counters[local_load_sectors] = k.counters[global_load_sectors];
         k.resources.spill_store_bytes = 64;
       }},
      {"cache_thrashing", "where 256 MiB would do", healthy(),
       [](Observation& k, Gpu&) {
         k.buffers = {{1, 256 * kMiB, 1}};
       }},
      {"cache_thrashing", "measured faster with 4 blocks", healthy(),
       [](Observation& k, Gpu&) {
         k.experiments = {{8, kSms, 1000}, {4, kSms, 500}};
       }},
      {"constant_memory", "20 different addresses", launched(),
       [](Observation& k, Gpu&) {
         SimulatedLine line{.accesses = {{.cost = LineCost::constant_replays, .taken = 20, .needed = 1}}};
         k.simulation = {.counters = saturating(issue_busy).counters, .life = {100, 100, 4}};
         line.costs[LineCost::constant_replays] = 0.8 * k.simulation->counters.or_zero(instructions);
         k.simulation->lines = {line};
       }},
      {"integer_division", "80% of the instructions divide", launched(),
       [](Observation& k, Gpu&) {
         k.simulation = {.counters = saturating(issue_busy).counters, .life = {100, 100, 4}, .lines = {{}}};
         k.simulation->lines[0].costs[LineCost::divisions] = 0.8 * k.simulation->counters.or_zero(instructions);
       }},
      {"divergence", "has 8 of a warp's 32", saturating(issue_busy),
       [](Observation& k, Gpu&) { *k.counters[thread_instructions] /= 4; }},
      {"barriers", "48% of their time", waiting_at_barriers()},
      {"fp64", "64 times slower", saturating(fp64_busy), [](Observation&, Gpu& gpu) { gpu.arch = "sm_89"; }},
      {"fp64", "0.5 as 0.5f", saturating(special_busy),
       [](Observation& k, Gpu&) {
         k.counters[fp64_busy] = 0.3;
         *k.counters[instructions] *= 3;
       }},
      {"exact_math", "20 instructions for each special function", saturating(issue_busy),
       [](Observation& k, Gpu&) {
         k.counters[instructions] = 4 * kCycles * kSms;
         k.counters[thread_instructions] = kWarpSize * *k.counters[instructions];
         k.counters[special_busy] = 0.4;
         k.counters[alu_busy] = k.counters[fma_busy] = 0.5;
       }},
      {"atomics", "Every thread's atomic queues at one address", adding_to_one_address(kWarpSize)},
      {"warp_atomics", "The warps' atomics queue at one address", adding_to_one_address(1)},
      {"occupancy", "__launch_bounds__(256, 4)", described(4),
       [](Observation& k, Gpu&) { k.resources.registers = 72; }},
      {"above_peak", "9 TB/s", healthy(), [](Observation& k, Gpu&) { k.declared.bytes = 9e9; }},
      {"above_peak", "100 TFLOP/s", healthy(),
       [](Observation& k, Gpu& gpu) {
         k.declared.flops = 1e11;
         gpu.pipes[Pipe::fp32].peak_gops = 50'000;
       }},
      {"non_finite_output", "to argument 2", healthy(),
       [](Observation& k, Gpu&) {
         k.buffers = {{2, 3 * kGiB, 5, 5}};
       }},
      {"untouched_output", "No buffer changed", healthy(),
       [](Observation& k, Gpu&) {
         k.buffers = {{1, 3 * kGiB}};
       }},
      {"output_differs", "outputs differ", healthy(), [](Observation& k, Gpu&) { k.matches_reference = false; }},
      {"declared_flops", "1,000 FLOPs were declared and 200 executed", healthy(),
       [](Observation& k, Gpu&) {
         k.declared.flops = 1000;
         k.counters[fp32_fma] = 100;
       }},
      {"declared_bytes", "1 MiB were declared", healthy(), [](Observation& k, Gpu&) { k.declared.bytes = kMiB; }},
      {"fits_in_l2", "1 MiB of buffers", saturating(l2_tag_busy),
       [](Observation& k, Gpu&) {
         k.counters[dram_bytes_read] = 0;
         k.buffers = {{1, kMiB, 1}};
         k.timing.cache = CacheState::warm;
       }},
      {"too_short", "At 3 us", launched(kWave), [](Observation& k, Gpu&) { k.time_us = 3; }},
      {"throttled", "1,000 of 2,000 MHz", healthy(), [](Observation& k, Gpu&) { *k.counters[cycles] /= 2; }},
  };
}

TEST(FindingTable, EachFindingFiresOnItsFaultWithItsFigures) {
  for (Example& example : examples()) {
    DeviceProfile device = sample::gpu();
    example.change(example.launch, device);
    const auto id = parse_enum<FindingId>(example.id, "id");
    const Finding finding = sample::finding_in(sample::assessed(example.launch, device), id).value_or(Finding{});
    EXPECT_PRED2(contains, finding.message, example.words) << example.id;
    const bool is_advice = std::ranges::count(advice_rules(), id, &AdviceRule::id) > 0;
    EXPECT_EQ(finding.speedup > 1.0, is_advice) << example.id;
  }
}

TEST(FindingTable, AFaultThatChangesTheCompiledCodeIsGivenAlone) {
  Observation launch = tiled_product(stall_memory);
  launch.counters[l2_tag_busy] = 0.7;
  launch.tiling = {3, {128, 128}, 1, 64, 2};
  const std::vector<Finding> findings = sample::assessed(launch).findings;
  EXPECT_EQ(findings.at(0).id, FindingId::misaligned);
  EXPECT_EQ(std::ranges::count_if(findings, [](const Finding& each) { return each.speedup.has_value(); }), 1);
}

TEST(FindingTable, AFewCountersShowTheirFaultWithoutAGain) {
  Observation launch = sample::built();
  launch.counters[global_store_requests] = 1000;
  launch.counters[global_store_sectors] = 32'000;
  launch.counters[global_store_bytes_per_sector] = 4;
  const Finding finding = sample::finding_in(assess(launch, nullptr), FindingId::uncoalesced).value();
  EXPECT_PRED2(contains, finding.message, "store touches 32 sectors where 4");
  EXPECT_FALSE(finding.speedup);
  launch.counters[global_store_sectors] = 4000;
  launch.counters[global_store_bytes_per_sector] = 32;
  EXPECT_TRUE(assess(launch, nullptr).findings.empty());
}

TEST(FindingTable, AChangeThatChangesTheResultsSaysSo) {
  const Finding reordering =
      sample::finding_in(sample::assessed(sample::adding_to_one_address(kWarpSize)), FindingId::atomics).value();
  EXPECT_TRUE(reordering.changes_results);
  EXPECT_PRED2(contains, reordering.message, "rounding");
  EXPECT_FALSE(sample::assessed(sample::stalled_on(stall_memory)).findings.at(0).changes_results);
}

TEST(FindingTable, AdviceIsInTheTermsOfWhoeverCanFollowIt) {
  Observation launch = sample::described(4);
  launch.launch.dynamic_shared_bytes = 100 * kKiB;
  const auto advice_for = [&](const std::string& name, bool from_python) {
    launch.name = launch.demangled = name;
    launch.from_python = from_python;
    return sample::assessed(launch).what_if.advice.value();
  };
  EXPECT_PRED2(contains, advice_for("matmul_kernel", false), "Cut shared memory");
  EXPECT_PRED2(contains, advice_for("matmul_kernel", true), "num_stages");
  EXPECT_PRED2(contains, advice_for("triton_poi_fused_add_0", false), "num_stages");
  EXPECT_PRED2(contains, advice_for("void at::native::reduce_kernel<512>(int)", true), "the library's choice");
  EXPECT_FALSE(sample::finding_in(sample::assessed(launch), FindingId::occupancy));
}

TEST(FindingTable, ANameChangesNoVerdictAndNoTime) {
  Observation launch = sample::stalled_on(stall_memory);
  const Assessment own = sample::assessed(launch);
  launch.name = launch.demangled = "sm90_xmma_gemm";
  const Assessment library = sample::assessed(launch);
  EXPECT_EQ(library.bottleneck.shares, own.bottleneck.shares);
  EXPECT_EQ(library.predicted_time_us, own.predicted_time_us);
}

TEST(FindingTable, OnlyALaunchAtItsCeilingWithNoFaultIsToldToStop) {
  const Assessment healthy = sample::assessed(sample::healthy());
  EXPECT_NEAR(healthy.headroom.value(), 1, 0.03);
  EXPECT_PRED2(contains, healthy.stop.value(), "fewer bytes");
  EXPECT_FALSE(sample::assessed(sample::stalled_on(stall_memory)).stop);
  for (const double per_warp : {32.0, 0.125})
    EXPECT_FALSE(sample::assessed(sample::adding_to_one_address(per_warp)).stop);
}

TEST(FindingTable, EveryRowHasACaseHere) {
  std::set<std::string> covered;
  for (const Example& example : examples()) covered.insert(example.id);
  std::set<std::string> listed;
  for (const AdviceRule& rule : advice_rules()) listed.insert(name_of(rule.id));
  for (const WarningRule& rule : warning_rules()) listed.insert(name_of(rule.id));
  EXPECT_EQ(covered, listed);
}

TEST(FindingTable, NoneFiresOnAHealthyLaunch) {
  Observation declared = sample::healthy();
  declared.declared = {.bytes = sample::kFullDramBytes, .flops = 200};
  declared.counters[fp32_fma] = 100;
  declared.buffers = {{1, 3 * kGiB, 1}};
  declared.timing.cache = CacheState::warm;
  declared.matches_reference = true;
  Observation few_warps = sample::saturating(fma_busy);
  few_warps.resources.registers = 128;
  for (const Observation& launch : {declared, few_warps, sample::saturating(fp64_busy), sample::described(64)}) {
    for (const Finding& finding : sample::assessed(launch).findings) ADD_FAILURE() << finding.message;
  }
}

TEST(FindingTable, ANearlyFullLastWaveIsNotBlamedForSlowStarts) {
  Observation launch = sample::launched(2 * sample::kWave - 1);
  launch.declared = {.bytes = 4.0 * 256 * 2 * sample::kWave, .flops = 0, .bytes_in_flight = 4};
  const Assessment assessment = sample::assessed(launch);
  EXPECT_EQ(assessment.bottleneck.verdict, Verdict::latency);
  EXPECT_FALSE(sample::finding_in(assessment, FindingId::tail_wave));
}

TEST(FindingTable, AFaultThatCostsNothingIsNotNamed) {
  Observation launch = sample::healthy();
  *launch.counters[thread_instructions] /= 4;
  EXPECT_FALSE(sample::finding_in(sample::assessed(launch), FindingId::divergence));
}

TEST(FindingTable, ErrorsComeBeforeGains) {
  Observation launch = sample::stalled_on(stall_memory);
  launch.matches_reference = false;
  const std::vector<Finding> findings = sample::assessed(launch).findings;
  EXPECT_EQ(findings.at(0).id, FindingId::output_differs);
  EXPECT_EQ(findings.at(1).id, FindingId::bytes_in_flight);
}

TEST(Findings, ASavedIdIsReadBackAndOneFromALaterReleaseIsNoError) {
  const std::string saved = report_json(sample::report_of({sample::stalled_on(stall_memory)}));
  const auto first_id = [](const std::string& text) {
    return read_report(parse_json(text)).kernels.at(0).assessment.findings.at(0).id;
  };
  EXPECT_EQ(first_id(saved), FindingId::bytes_in_flight);
  EXPECT_EQ(first_id(replace_all(saved, "\"bytes_in_flight\"", "\"not_yet_invented\"")), FindingId::other);
}

TEST(Findings, ADebugBuildComesFirstAndNothingElseIsAdvised) {
  for (Observation launch : {sample::healthy(), sample::stalled_on(stall_memory), sample::built()}) {
    launch.resources.debug_build = true;
    const Assessment assessment = sample::assessed(launch);
    ASSERT_FALSE(assessment.findings.empty());
    EXPECT_EQ(assessment.findings.front().id, FindingId::debug_build);
    for (const Finding& finding : assessment.findings) EXPECT_FALSE(finding.speedup);
    EXPECT_FALSE(assessment.stop || assessment.what_if.advice);
  }
}

TEST(Findings, MadeUpInputBlamesOnlyTheLaunchsShape) {
  for (const Trust trust : {Trust::full, Trust::weak}) {
    Observation launch = sample::launched();
    launch.launch.block = Dim3{33, 1, 1};
    launch.simulation = {.counters = sample::saturating(fma_busy).counters, .trust = trust, .life = {100, 100, 4}};
    Counters& counters = launch.simulation->counters;
    counters.source = CounterSource::simulated;
    *counters[thread_instructions] /= 8;
    const Assessment assessment = sample::assessed(launch);
    EXPECT_TRUE(sample::finding_in(assessment, FindingId::block_size));
    EXPECT_EQ(sample::finding_in(assessment, FindingId::divergence).has_value(), trust == Trust::full);
    EXPECT_EQ(assessment.bottleneck.confidence == Confidence::low, trust == Trust::weak);
  }
}

}  // namespace
}  // namespace warpbound

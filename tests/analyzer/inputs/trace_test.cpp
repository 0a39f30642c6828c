#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "analyzer/inputs/traces/host/host_events.hpp"
#include "analyzer/inputs/traces/pytorch_trace.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using ScopeNames = std::vector<std::string>;

TEST(SpillingSorter, SortsAnyNumberOfBatches) {
  for (const int count : {0, 1, 8, 9, 16, 1000}) {
    std::vector<int> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<int> shuffled = expected;
    std::shuffle(shuffled.begin(), shuffled.end(), std::minstd_rand(count));
    SpillingSorter<int> sorter(8);
    for (const int value : shuffled) sorter.add(value);
    std::vector<int> sorted;
    while (const auto value = sorter.next()) sorted.push_back(*value);
    EXPECT_EQ(sorted, expected);
  }
}

TEST(HostEvents, GiveEachNameOnceAndOnlyOfTheCallsThread) {
  HostEvents host;
  host.add_call(1, 30, 40, 1, false);
  host.add_call(1, 50, 60, 2, true);
  host.add_call(2, 30, 40, 3, false);
  host.add_scope(1, 20, 45, "aten::add", false);
  host.add_scope(1, 20, 50, "aten::add", false);
  host.add_scope(1, 20, 100, "ProfilerStep#12", true);
  host.add_scope(1, 52, 70, "Optimizer.step#SGD.step", true);
  EXPECT_EQ(host.call(1).scopes, (ScopeNames{"ProfilerStep", "aten::add"}));
  EXPECT_EQ(host.call(2).scopes, (ScopeNames{"ProfilerStep", "Optimizer.step#SGD.step"}));
  EXPECT_TRUE(host.call(2).launches_graph);
  EXPECT_EQ(host.call(3).scopes, ScopeNames{});
  EXPECT_EQ(host.call(4).scopes, ScopeNames{});
}

TEST(HostEvents, EndlessAnnotationsLeaveRoomForOperators) {
  constexpr int requests = 40'000;
  HostEvents host;
  for (std::int64_t request = 0; request < requests; ++request) {
    host.add_scope(1, 10 * request, 10 * request + 9, concat("request ", request), true);
    host.add_call(1, 10 * request + 2, 10 * request + 4, request, false);
  }
  host.add_scope(1, 10 * requests - 9, 10 * requests - 2, "aten::mm", false);
  EXPECT_TRUE(host.dropped_names());
  EXPECT_EQ(host.call(7).scopes, ScopeNames{"request 7"});
  EXPECT_EQ(host.call(requests - 1).scopes, ScopeNames{"aten::mm"});
}

TEST(PyTorchTrace, JoinsKernelsToOperatorsAndGraphsInAnyOrder) {
  const TemporaryFolder folder;
  write_file(folder.path() / "trace.json", R"({"traceEvents": [
    {"cat": "kernel", "name": "node", "ts": 1200, "dur": 20, "args": {"correlation": 9}},
    {"cat": "kernel", "name": "node", "ts": 1222, "dur": 20, "args": {"correlation": 9}},
    {"cat": "kernel", "name": "gemm", "ts": 1000, "dur": 150, "args": {"correlation": 4}},
    {"cat": "cuda_runtime", "name": "cudaGraphLaunch", "pid": 1, "tid": 5, "ts": 80, "dur": 9,
     "args": {"correlation": 9}},
    {"cat": "cuda_driver", "name": "cuLaunchKernel", "pid": 1, "tid": 5, "ts": 20, "dur": 4,
     "args": {"correlation": 4}},
    {"cat": "gpu_user_annotation", "name": "mirror", "pid": 1, "tid": 5, "ts": 0, "dur": 2000},
    {"cat": "cpu_op", "name": "aten::mm", "pid": 1, "tid": "5", "ts": 10, "dur": 30},
    {"cat": "user_annotation", "name": "ProfilerStep#1", "pid": 1, "tid": 5, "ts": 0, "dur": 50},
    {"cat": "user_annotation", "name": "ProfilerStep#2", "pid": 1, "tid": 5, "ts": 50, "dur": 50}]})");
  const Trace trace = read_pytorch_trace(folder.path() / "trace.json");
  std::map<std::string, double> totals;
  for (const Scope& scope : trace.program->scopes) totals[scope.name] = scope.total_us;
  EXPECT_EQ(totals, (std::map<std::string, double>{{"ProfilerStep", 190}, {"aten::mm", 150}}));
  EXPECT_EQ(trace.kernels.at(1).observation.scopes.size(), 1U);
  EXPECT_EQ((*trace.program->gaps)[GapKind::graph_launch].time_us, 50);
  EXPECT_EQ((*trace.program->gaps)[GapKind::graph_node].time_us, 2);
}

}  // namespace
}  // namespace warpbound

#include "models/step_advice/step_findings.hpp"

#include <gtest/gtest.h>

#include <deque>

#include "analyzer/inputs/devices/profiles.hpp"
#include "models/base/strings.hpp"
#include "models/step_advice/chains.hpp"

namespace warpbound {
namespace {

// A tensor of 100 MB, unless it has a shape of its own.
Tensor tensor(std::int64_t storage, const std::string& type = "bfloat16", const TensorShape& shape = {50'000, 1000}) {
  Tensor made{.storage = storage, .type = type, .shape = shape};
  made.bytes = elements_of(made) * (type == "bfloat16" ? 2 : 4);
  return made;
}

// The rules that no recording of tests/data/steps shows.
class StepAdvice : public testing::Test {
 protected:
  StepOperation& add(int line, const std::string& name, std::vector<Tensor> reads, std::vector<Tensor> writes,
                     const StepWork& work) {
    Caller caller{{"a.py", line, "step"}};
    caller.operator_name = "aten::" + name;
    return step_.operations.emplace_back(
        StepOperation{caller, "aten::" + name, line, std::move(reads), std::move(writes), {work}});
  }

  StepOperation& light(int line, const std::string& name, std::vector<Tensor> reads, const Tensor& result,
                       double time_us = 100) {
    return add(line, name, std::move(reads), {result}, {.row = 0, .time_us = time_us, .host_us = 10});
  }

  StepOperation& product(int line, const Tensor& input, const Tensor& result, double time_us = 150) {
    return add(line, "mm", {input, tensor(99, input.type, {1000, 1000})}, {result},
               {.row = 1, .time_us = time_us, .host_us = 10});
  }

  StepView view(double idle_us = 0) {
    step_.idle_time_us = step_.time_us = idle_us;
    for (const StepOperation& operation : step_.operations) {
      for (const StepWork& work : operation.work) step_.time_us += work.time_us;
    }
    kernels_.clear();
    std::vector<const KernelReport*> rows;
    for (const char* name : {"vectorized_elementwise_kernel", "nvjet"}) {
      KernelReport& kernel = kernels_.emplace_back();
      kernel.observation.name = name;
      kernel.observation.step = {static_cast<int>(rows.size())};
      rows.push_back(&kernel);
    }
    return {step_, rows, &*std::ranges::find(builtin_profiles(), "h100", &DeviceProfile::name)};
  }

  void expect_first(FindingId id, int line, double speedup, std::string_view words, double idle_us = 0) {
    const Finding first = step_findings(view(idle_us)).at(0);
    EXPECT_EQ(first.id, id) << first.message;
    EXPECT_EQ(first.blamed.value().line, line);
    EXPECT_NEAR(first.speedup.value(), speedup, 0.05 * speedup);
    EXPECT_TRUE(contains(first.message, words)) << first.message;
  }

  Step step_;
  std::deque<KernelReport> kernels_;
};

TEST_F(StepAdvice, AChainEndsWhereAProductNeedsItsResult) {
  light(1, "add", {tensor(1)}, tensor(2));
  light(2, "mul", {tensor(2)}, tensor(3));
  product(3, tensor(3), tensor(4));
  light(4, "add", {tensor(2), tensor(4)}, tensor(5));
  const std::vector<Chain> chains = chains_of(view());
  ASSERT_EQ(chains.size(), 2);
  EXPECT_EQ(chains[0].operations, (Operations{0, 1}));
  EXPECT_DOUBLE_EQ(chains[0].fused_bytes, 3e8);  // The residual is stored too.
}

TEST_F(StepAdvice, ACopyForTheLayout) {
  Tensor transposed = tensor(1);
  transposed.is_contiguous = false;
  light(1, "copy_", {transposed}, tensor(2), 300).caller->operator_name = "aten::contiguous";
  product(2, tensor(2), tensor(3));
  expect_first(FindingId::needless_copies, 1, 3, "layout");
}

TEST_F(StepAdvice, ACastOfWhatNeverChangesButNotOfWeightsThatDo) {
  light(1, "copy_", {tensor(1, "float32")}, tensor(2), 150).caller->operator_name = "aten::linear";
  product(2, tensor(2), tensor(3));
  expect_first(FindingId::needless_copies, 1, 2, "Cast it once");
  add(3, "_fused_sgd_", {tensor(1, "float32")}, {tensor(1, "float32")}, {.row = 1, .time_us = 100});
  EXPECT_TRUE(step_findings(view()).empty());
}

TEST_F(StepAdvice, AProductWithOneHotRows) {
  light(1, "scatter_", {}, tensor(1), 60).caller->operator_name = "aten::one_hot";
  product(2, tensor(1), tensor(2), 760);
  expect_first(FindingId::better_operator, 2, 10, "F.embedding");
}

TEST_F(StepAdvice, AReadThatMakesTheHostWait) {
  product(1, tensor(1), tensor(2)).work[0] = {.row = 1, .time_us = 150, .gap_us = 100, .host_us = 95};
  add(2, "_local_scalar_dense", {}, {}, {.kind = WorkKind::wait});
  expect_first(FindingId::host_waits, 2, 250.0 / 152, "item()", 100);
}

TEST_F(StepAdvice, AWaitThatLeavesTheGpuBusyIsNoFault) {
  product(1, tensor(1), tensor(2));
  add(2, "_local_scalar_dense", {}, {}, {.kind = WorkKind::wait, .host_us = 100});
  EXPECT_TRUE(step_findings(view()).empty());
}

TEST_F(StepAdvice, WorkOnTheHost) {
  product(1, tensor(1), tensor(2), 1000).work[0].host_us = 3000;
  expect_first(FindingId::host_work, 1, 3, "3 ms", 2000);
}

TEST_F(StepAdvice, StallsOfSomeSteps) {
  product(1, tensor(1), tensor(2), 1000);
  product(2, tensor(2), tensor(3), 1000).work[0].stall_us = 500;
  expect_first(FindingId::host_work, 2, 1.25, "data loader", 500);
}

TEST_F(StepAdvice, WhatAnUnknownKernelMayWriteIsNotCastOnce) {
  add(1, "", {}, {}, {.row = 1, .time_us = 10}).name.reset();
  light(2, "copy_", {tensor(1, "float32")}, tensor(2), 150).caller->operator_name = "aten::to";
  EXPECT_TRUE(step_findings(view()).empty());
}

TEST_F(StepAdvice, ATripToTheHostAndBack) {
  product(1, tensor(1), tensor(2));
  add(2, "copy_", {}, {}, {.kind = WorkKind::download, .time_us = 9000, .bytes = 1e8, .pageable = true});
  add(3, "copy_", {}, {}, {.kind = WorkKind::upload, .time_us = 7000, .bytes = 1e8, .pageable = true});
  expect_first(FindingId::host_transfers, 2, 16'150.0 / 232, "straight back");
}

TEST_F(StepAdvice, APinnedCopyCanHideBehindTheKernelsButNoFurther) {
  add(1, "copy_", {}, {}, {.kind = WorkKind::upload, .time_us = 600, .bytes = 3e7});
  product(2, tensor(1), tensor(2));
  expect_first(FindingId::host_transfers, 1, 750.0 / 600, "stream of its own");
}

TEST_F(StepAdvice, LayersAreNotBatchedAsIndependentRoundsAre) {
  const auto row = [](int storage) { return tensor(storage, "bfloat16", {1, 1000}); };
  for (int round = 0; round < 20; ++round) product(1, row(100 + round), row(200 + round), 4).work[0].gap_us = 6;
  expect_first(FindingId::python_loop, 1, 20, "20 tiny calls", 120);
  for (int round = 1; round < 20; ++round) step_.operations[round].reads[0] = row(199 + round);
  expect_first(FindingId::tiny_launches, 1, 200.0 / 86, "CUDA graph", 120);
}

}  // namespace
}  // namespace warpbound

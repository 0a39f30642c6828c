#include "models/program/callers.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

const std::string kPackages = "/env/lib/python3.12/site-packages/";

CallSite site_in(const std::vector<PythonFrame>& frames) { return site_of(frames).value_or(CallSite{}); }

TEST(CallSites, TheUsersLineIsTheInnermostOutsideThePackages) {
  const CallSite site = site_in({{"/work/train.py", "<module>", 90},
                                 {"/work/examples/torch/model.py", "Net.forward", 12},
                                 {"/env/lib/python3.12/contextlib.py", "inner", 81},
                                 {kPackages + "transformers/llama.py", "LlamaMLP.forward", 150},
                                 {kPackages + "torch/nn/modules/container.py", "Sequential.forward", 250},
                                 {kPackages + "torch/nn/modules/linear.py", "Linear.forward", 134}});
  EXPECT_EQ(site.line, 12);
  EXPECT_EQ(site.module, "LlamaMLP.Linear");
  EXPECT_FALSE(site.is_compiled || site.in_optimizer || site.is_tuning);
}

TEST(CallSites, AnInstalledProgramHasItsOwnInnermostLine) {
  EXPECT_EQ(site_in({{"/env/bin/serve", "<module>", 8},
                     {kPackages + "serve/run.py", "run", 40},
                     {kPackages + "torch/functional.py", "einsum", 3}})
                .line,
            40);
  EXPECT_FALSE(site_of(std::vector<PythonFrame>{{kPackages + "torch/autograd/function.py", "apply", 3}}));
}

TEST(CallSites, GeneratedCodeIsNobodysWhereverItLies) {
  const CallSite site = site_in({{"<ipython-input-3>", "step", 4},
                                 {kPackages + "torch/_inductor/output_code.py", "__call__", 600},
                                 {"/work/cache/ab/cabc.py", "call", 77}});
  EXPECT_EQ(site.line, 4);
  EXPECT_TRUE(site.is_compiled);
}

TEST(CallSites, OptimizersAndAutotunersAreKnown) {
  EXPECT_TRUE(site_in({{"a.py", "step", 4}, {kPackages + "torch/optim/adam.py", "adam", 9}}).in_optimizer);
  EXPECT_FALSE(site_in({{"a.py", "step", 4}, {kPackages + "torch/optim/lbfgs.py", "step", 9}, {"a.py", "closure", 2}})
                   .in_optimizer);
  EXPECT_TRUE(
      site_in({{"a.py", "step", 4}, {kPackages + "triton/runtime/autotuner.py", "Autotuner._bench", 9}}).is_tuning);
}

TEST(CallerTable, EndlessShapesTakeBoundedRoom) {
  CallerTable table;
  Caller caller{{"a.py", 1}};
  const Caller* first = table.find_or_add(caller);
  EXPECT_EQ(table.find_or_add(caller), first);
  const Caller* last = nullptr;
  for (int size = 0; size < 40'000; ++size) {
    caller.shapes = {{size}};
    last = table.find_or_add(caller);
  }
  EXPECT_EQ(last, first);
}

}  // namespace
}  // namespace warpbound

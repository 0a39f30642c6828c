#include <gtest/gtest.h>

#include "analyzer/gates/pairing.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

// Each kernel's partner as its place in the baseline; -1 for none.
std::vector<int> partners_of(const std::vector<Observation>& before, const std::vector<Observation>& after) {
  const Report baseline = sample::report_of(before);
  std::vector<int> places;
  for (const KernelReport* partner : pair_kernels(baseline, sample::report_of(after)))
    places.push_back(partner == nullptr ? -1 : static_cast<int>(partner - baseline.kernels.data()));
  return places;
}

TEST(KernelPairing, GoesByNameAndAmongNamesakesByWhatAgrees) {
  using sample::built;
  EXPECT_EQ(partners_of({built("a"), built("b")}, {built("b"), built("c")}), (std::vector{1, -1}));
  EXPECT_EQ(partners_of({built("k", 32), built("k", 64)}, {built("k", 72), built("k", 32)}), (std::vector{1, 0}));
}

TEST(KernelPairing, TheFileOutranksTheResources) {
  std::vector before{sample::built("k", 32), sample::built("k", 64)};
  std::vector after = before;
  before[0].origin = "old/a.cu";
  before[1].origin = "old/b.cu";
  after[0].origin = "new/b.cu";
  after[1].origin = "new/a.cu";
  EXPECT_EQ(partners_of(before, after), (std::vector{1, 0}));
}

TEST(KernelPairing, AnotherSignatureOrArchitecturePairsOnlyWhereThatIsClear) {
  using sample::built;
  EXPECT_EQ(partners_of({built("k(int)")}, {built("void k(int, int)")}), std::vector{0});
  EXPECT_EQ(partners_of({built("k(int)"), built("k(long)")}, {built("k(float)")}), std::vector{-1});
  EXPECT_EQ(partners_of({built("void k<256ul>(float*)")}, {built("void k<(unsigned long)256>(T1 *)")}), std::vector{0});
  Observation older = built();
  older.arch = "sm_80";
  EXPECT_EQ(partners_of({older}, {built()}), std::vector{0});
}

TEST(KernelPairing, AnInstanceReplacesOneThatDiffersOnlyInValues) {
  using sample::built;
  EXPECT_EQ(partners_of({built("t<float, 8>"), built("t<double, 8>")}, {built("t<double, 16>"), built("t<float, 16>")}),
            (std::vector{1, 0}));
  EXPECT_EQ(partners_of({built("t<8>")}, {built("t<8>"), built("t<16>")}), (std::vector{0, -1}));
  EXPECT_EQ(partners_of({built("pass1")}, {built("pass2")}), std::vector{-1});
}

TEST(KernelPairing, LaunchesPairOnlyWithThoseOfALikeSize) {
  const auto launch = [](std::int64_t blocks, double time_us) {
    Observation observation = sample::built();
    observation.launch.grid = Dim3{blocks, 1, 1};
    observation.time_us = time_us;
    return observation;
  };
  EXPECT_EQ(partners_of({launch(16384, 100)}, {launch(2, 3)}), std::vector{-1});
  EXPECT_EQ(partners_of({launch(16384, 100), launch(4, 3)}, {launch(2, 3)}), std::vector{1});
  // Four elements a thread, and a loop over the grid.
  EXPECT_EQ(partners_of({launch(16384, 100)}, {launch(4096, 40)}), std::vector{0});
  EXPECT_EQ(partners_of({launch(65536, 100)}, {launch(1056, 90)}), std::vector{0});
  EXPECT_EQ(partners_of({launch(16384, 100)}, {launch(132, 900)}), std::vector{0});
}

}  // namespace
}  // namespace warpbound

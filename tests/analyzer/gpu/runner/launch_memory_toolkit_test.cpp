#include <gtest/gtest.h>

#include "analyzer/gpu/driver/fixed_memory.hpp"
#include "analyzer/gpu/worker/measurement.hpp"
#include "support/files.hpp"
#include "tests/analyzer/launch/linked_launch.hpp"

namespace warpbound {
namespace {

TEST(FixedMemory, RangesThatShareOrTouchAPageAreMappedAsOne) {
  std::vector<std::pair<CUdeviceptr, std::size_t>> found;
  for (const auto& [address, bytes] : covering({{900, 1}, {130, 300}, {210, 20}, {550, 50}, {700, 100}}, 100))
    found.emplace_back(address, bytes);
  EXPECT_EQ(found, (decltype(found){{100, 500}, {700, 100}, {900, 100}}));
}

class OnAGpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      worker_.emplace(WorkerSetup{std::filesystem::read_symlink("/proc/self/exe").replace_filename("warpbound")});
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  std::vector<std::uint64_t> sums_after(Launch launch, Observation& observation) {
    Compiler compiler;
    const TemporaryFolder folder;
    write_file(folder.path() / "linked.ptx", launch.code->ptx);
    const LaunchEntry entry{.source = folder.path() / "linked.ptx",
                            .compiler = {.arch = concat("sm_", worker_->device().capability)}};
    launch.code = std::make_shared<const Code>(Code{compiler.build(entry).module->image});
    return measure(*worker_, std::move(launch), {.counters = CounterDepth::none, .budget_ms = 1}, observation);
  }

 private:
  std::optional<Worker> worker_;
};

TEST_F(OnAGpu, PointersInMemoryAndAliasesAreFollowed) {
  // The second start puts the regions on both sides of a reservation's end.
  for (const std::uint64_t start : {0x3000'0000'0200ULL, 0x3000'01ff'ff00ULL}) {
    Observation observation;
    EXPECT_EQ(sums_after(linked_launch(start), observation),
              (std::vector<std::uint64_t>{start + 28, 63 * 64 / 2, 320, 320}));
    EXPECT_TRUE(observation.timing.refilled);
    EXPECT_GT(observation.time_us, 0);
  }
}

TEST_F(OnAGpu, AnAddressThatCannotBeHadIsNamed) {
  Observation observation;
  try {
    sums_after(linked_launch(0x4'0000'0000'0000), observation);
    ADD_FAILURE() << "it ran";
  } catch (const Error& error) {
    EXPECT_EQ(error.failure(), Failure::machine_lacks);
    EXPECT_PRED2(contains, error.what(), "needs memory at address 0x4000000000000");
  }
}

}  // namespace
}  // namespace warpbound

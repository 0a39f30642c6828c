#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <thread>

#include "support/ending/termination.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

// The folder is this test's; what a dying process makes in it must go, and the rest stay.
class CleanupDeathTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    write_file(folder + "/kept", "");
  }

  void TearDown() override { EXPECT_EQ(std::filesystem::remove_all(folder), 2U) << "the folder and its own file"; }

  void end_in_a_thread(void (*end)()) {
    setenv("TMPDIR", folder.c_str(), 1);
    std::signal(SIGTERM, SIG_DFL);
    install_termination_handlers();
    const TemporaryFolder temporary;
    std::filesystem::create_directory_symlink(folder, temporary.path() / "link");
    constexpr int more_than_one_listing = 200;
    for (int index = 0; index < more_than_one_listing; ++index)
      std::filesystem::create_directories(temporary.path() / std::to_string(index) / "deeper");
    std::thread(end).join();
  }

  std::string folder = testing::TempDir() + "leftovers-XXXXXX";
};

TEST_F(CleanupDeathTest, GoWhenMemoryRunsOut) {
  EXPECT_EXIT(end_in_a_thread(exit_out_of_memory), testing::ExitedWithCode(3), "out of memory");
}

TEST_F(CleanupDeathTest, GoWithASignal) {
  EXPECT_EXIT(end_in_a_thread([] { std::raise(SIGTERM); }), testing::KilledBySignal(SIGTERM), "");
}

}  // namespace
}  // namespace warpbound

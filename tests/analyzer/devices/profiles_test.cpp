#include <gtest/gtest.h>

#include <filesystem>

#include "analyzer/devices/profiles.hpp"

namespace warpbound {
namespace {

TEST(BuiltinProfiles, EachFileIsKnownByItsName) {
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(WARPBOUND_TEST_DATA "/../../devices")) {
    const DeviceProfile profile = load_device(file.path());
    SCOPED_TRACE(file.path());
    EXPECT_EQ(profile.name, file.path().stem());
    const DeviceProfile* builtin = find_builtin_profile(profile.name);
    ASSERT_NE(builtin, nullptr);
    EXPECT_EQ(builtin->display_name, profile.display_name);
    EXPECT_EQ(find_builtin_profile(profile.display_name), builtin);
    EXPECT_EQ(find_architecture(profile.name), &architecture_named(profile.arch));
    ++files;
  }
  EXPECT_EQ(files, builtin_profiles().size());
  EXPECT_EQ(find_builtin_profile("h1000"), nullptr);
}

}  // namespace
}  // namespace warpbound

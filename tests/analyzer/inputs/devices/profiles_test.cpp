#include <gtest/gtest.h>

#include <filesystem>

#include "analyzer/inputs/devices/profiles.hpp"
#include "analyzer/inputs/devices/recorded_gpu.hpp"

namespace warpbound {
namespace {

TEST(BuiltinProfiles, EachFileIsKnownByItsName) {
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(WARPBOUND_TEST_DATA "/../../devices")) {
    if (file.path().extension() != ".json") continue;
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
  EXPECT_GE(files, 2U);
  EXPECT_EQ(find_builtin_profile("h1000"), nullptr);
}

TEST(Catalogue, KnowsEachProductByItsOwnNames) {
  ASSERT_GE(catalogue_profiles().size(), 50U);
  for (const DeviceProfile& profile : catalogue_profiles()) {
    SCOPED_TRACE(profile.name);
    EXPECT_NO_THROW(validate(profile));
    EXPECT_EQ(find_builtin_profile(profile.name), &profile);
    EXPECT_EQ(find_builtin_profile(profile.display_name), &profile);
    EXPECT_EQ(find_architecture(profile.name), &architecture_named(profile.arch));
  }
  EXPECT_LE(builtin_profiles().size(), 12U);
}

TEST(Catalogue, TellsVariantsApart) {
  for (const auto& [typed, name] :
       std::map<std::string, std::string>{{"H100 PCIe", "h100-pcie"},
                                          {"NVIDIA H100 SXM5 80GB", "h100"},
                                          {"h100_nvl", "h100-nvl"},
                                          {"A100 40GB", "a100-40gb"},
                                          {"A100 40GB PCIe", "a100-pcie-40gb"},
                                          {"Tesla V100-SXM2-32GB", "v100"},
                                          {"RTX 3090 Ti", "rtx3090-ti"},
                                          {"rtx4070ti", "rtx4070-ti"},
                                          {"4090", "rtx4090"},
                                          {"NVIDIA GeForce RTX 4090 Laptop GPU", "rtx4090-laptop"},
                                          {"DGX Spark GB10", "gb10"},
                                          {"A100 MIG 1g.5gb", "a100-1g.5gb"}})
    EXPECT_EQ(load_device(typed).name, name) << typed;
}

TEST(Catalogue, ReplacesNoUnknownProduct) {
  for (const char* typed :
       {"RTX 5080 Laptop GPU", "H100 MIG 1g.20gb", "A100 64GB", "RTX 3080 12GB", "L40 G", "A6000 Hopper"})
    EXPECT_THROW(load_device(typed), InputError) << typed;
}

TEST(Catalogue, GivesAnIntegratedGpuItsPublishedBandwidth) {
  const DeviceAttributes orin{.display_name = "Orin",
                              .capability = 87,
                              .sm_count = 16,
                              .sm_clock_mhz = 1300,
                              .memory_clock_mhz = 1275,
                              .memory_bus_bits = 128,
                              .integrated = true};
  EXPECT_EQ(profile_from(orin).dram.peak_gb_per_s, 204.8);
  const DeviceAttributes spark{.display_name = "NVIDIA GB10",
                               .capability = 121,
                               .sm_count = 48,
                               .sm_clock_mhz = 2418,
                               .memory_clock_mhz = 8533,
                               .memory_bus_bits = 256,
                               .integrated = true};
  EXPECT_EQ(profile_from(spark).dram.peak_gb_per_s, 273);
}

DeviceProfile recorded(const DeviceAttributes& gpu, const std::string& given = "") {
  std::vector<std::string> notes;
  return recorded_profile(gpu, given.empty() ? std::nullopt : std::optional(load_device(given)), notes).value();
}

TEST(RecordedGpu, TheFileOutranksTheCatalogue) {
  const DeviceProfile slow = recorded({.display_name = "NVIDIA A10", .sm_clock_mhz = 885, .dram_peak_gb_per_s = 480});
  EXPECT_EQ(slow.name, "a10");
  EXPECT_EQ(slow.sm_clock_mhz, 885);
  EXPECT_DOUBLE_EQ(slow.dram.peak_gb_per_s.value(), 480);
  EXPECT_EQ(recorded({.capability = 80, .sm_count = 108, .memory_clock_mhz = 1215}, "a100").name, "a100-40gb");
}

TEST(RecordedGpu, RefusesADeviceThatContradictsTheFile) {
  EXPECT_THROW(recorded({.display_name = "NVIDIA H100 80GB HBM3"}, "h200"), InputError);
  EXPECT_THROW(recorded({.capability = 86, .sm_count = 72}, "a6000"), InputError);
  EXPECT_THROW(recorded({.capability = 89}, "a100"), InputError);
  EXPECT_EQ(recorded({.capability = 89}, "l4").name, "l4");
}

}  // namespace
}  // namespace warpbound

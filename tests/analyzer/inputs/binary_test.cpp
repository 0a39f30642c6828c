#include "analyzer/inputs/binary/binary.hpp"

#include <gtest/gtest.h>

#include <random>

#include "analyzer/inputs/binary/cubin_batch.hpp"
#include "tests/analyzer/inputs/binary_builder.hpp"
#include "tests/fuzz/parsers.hpp"

namespace warpbound {
namespace {

using namespace builder;

std::vector<Cubin> cubins_in(const std::string& file) { return read_cubins(find_device_code(ByteView(file)).cubins); }

Resources resources_of(const Kernel& kernel, Target target = {}) {
  return cubins_in(cubin({kernel}, target)).at(0).kernels.at(0).resources;
}

testing::AssertionResult is_refused(const std::string& file, std::string_view words) {
  try {
    cubins_in(file);
    return testing::AssertionFailure() << "it was read";
  } catch (const Error& error) {
    return testing::AssertionResult(contains(error.what(), words)) << error.what();
  }
}

TEST(Cubin, LeavesOutTheReservedKilobyteOfLinkedCodeFromSm90) {
  const Kernel kernel{.shared_section_bytes = 3072};
  EXPECT_EQ(resources_of(kernel, {.capability = 90}).static_shared_bytes, 2048);
  EXPECT_EQ(resources_of(kernel, {.capability = 89}).static_shared_bytes, 3072);
  EXPECT_EQ(resources_of(kernel, {.capability = 90, .linked = false}).static_shared_bytes, 3072);
}

TEST(Cubin, AnUnknownStackIsUnset) {
  EXPECT_EQ(resources_of({.frame = 16, .total_stack = 0xffffffff}).stack_bytes, std::nullopt);
}

TEST(Cubin, DeviceFunctionsAreNoKernels) {
  EXPECT_EQ(cubins_in(cubin({{.name = "callee", .is_entry = false}, {}})).at(0).kernels.size(), 1U);
}

TEST(Cubin, RefusesTablesThatNameTheSameBytesOverAndOver) {
  const std::string symbol = raw(Elf64_Sym{.st_info = STT_FUNC, .st_other = 0x10, .st_shndx = 1});
  std::string symbols;
  for (int count = 0; count < 1000; ++count) symbols += symbol;
  EXPECT_TRUE(is_refused(
      elf({{".strtab", std::string(100000, 'x')}, {".symtab", symbols, {.sh_link = 1}}}, {.e_machine = EM_CUDA}),
      "overlap"));
}

TEST(Fatbin, NamesTheSuffixAndCountsWhatIsNoCubin) {
  const std::string file = fatbin({{cubin({{}}, {.capability = 100}), Codec::zstd, 100, 2, 0x200000},
                                   {.payload = ".version 9.0", .kind = 1},
                                   {.payload = "opaque", .kind = 8, .flags = 0x12000}});
  const DeviceCode code = find_device_code(ByteView(file));
  EXPECT_EQ(code.ptx.size(), 1U);
  EXPECT_EQ(code.lto_entries, 1);
  EXPECT_EQ(cubins_in(file).at(0).arch, "sm_100f");
}

TEST(Fatbin, DoesNotTrustSizes) {
  for (const Codec codec : {Codec::lz4, Codec::zstd}) {
    const auto claiming = [&](std::uint64_t size) { return Entry{cubin({{}}), codec, 80, 2, 0, size}; };
    EXPECT_TRUE(is_refused(fatbin({claiming(1ULL << 40)}), "cubin at byte 80: it claims to inflate to"));
    EXPECT_TRUE(is_refused(fatbin({claiming(1 << 20)}), "not 1048576"));
    EXPECT_TRUE(is_refused(fatbin({claiming(10)}), "corrupt"));
    EXPECT_TRUE(is_refused(fatbin(std::vector(40, claiming(1 << 30))), "more than the limit of 32"));
  }
}

TEST(HostFile, LinkedCodeHidesUnlinkedCode) {
  const Section unlinked{"__nv_relfatbin", fatbin({{cubin({{.registers = 24}}, {.linked = false})}})};
  const auto both = cubins_in(elf({unlinked, {".nv_fatbin", fatbin({{cubin({{.registers = 198}})}})}}));
  ASSERT_EQ(both.size(), 1U);
  EXPECT_EQ(both[0].kernels.at(0).resources.registers, 198);
  EXPECT_FALSE(cubins_in(elf({unlinked})).at(0).linked);
}

TEST(HostFile, FindsContainersInOtherSectionsButNotTheBareMagicNumber) {
  const std::string container = fatbin({{cubin({{}}), Codec::lz4}});
  const std::string data =
      concat(container.substr(0, 8), std::string(99, 'x'), container, std::string(24, 0), container);
  EXPECT_EQ(cubins_in(elf({{".ldata", data}})).size(), 2U);
}

TEST(Archive, ReadsLongNames) {
  const std::string file = archive({{"/", "index"},
                                    {"//", "first.o/\na_very_long_object_name.o/\n"},
                                    {"/9", cubin({{}})},
                                    {"#1/8", std::string("bsd.o\0\0\0", 8) + cubin({{}})}});
  const DeviceCode code = find_device_code(ByteView(file));
  EXPECT_EQ(code.cubins.at(0).member, "(a_very_long_object_name.o)");
  EXPECT_EQ(code.cubins.at(1).member, "(bsd.o)");
}

TEST(Archive, LimitsNesting) {
  std::string file = cubin({{}});
  for (int depth = 0; depth < kDeepestArchive; ++depth) file = archive({{"inner/", file}});
  EXPECT_EQ(cubins_in(file).size(), 1U);
  EXPECT_TRUE(is_refused(archive({{"inner/", file}}), "nested deeper"));
}

TEST(BinaryProperties, WhatIsWrittenIsReadBack) {
  std::mt19937 random(1);
  const auto below = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random() % end); };
  for (int round = 0; round < 200; ++round) {
    std::vector<Kernel> kernels(1 + below(5));
    for (Kernel& kernel : kernels)
      kernel = {concat("k", random()), 1 + below(255), below(49152), below(99),
                99 + below(99),        below(17),      below(2) == 0};
    const Target target{7 + static_cast<int>(below(2)), 50 + below(40)};
    std::string file = cubin(kernels, target);
    const std::uint32_t layers = below(4);
    if (layers > 0) file = fatbin({{file, static_cast<Codec>(below(3)), target.capability}});
    if (layers > 1) file = elf({{below(2) == 0 ? ".nv_fatbin" : ".rodata", file}});
    if (layers > 2) file = archive({{"odd.txt/", "x"}, {"k.o/", file}});

    const Cubin read = cubins_in(file).at(0);
    EXPECT_EQ(read.arch, concat("sm_", target.capability));
    ASSERT_EQ(read.kernels.size(), kernels.size());
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const Kernel& written = kernels[index];
      const Resources& got = read.kernels[index].resources;
      EXPECT_EQ(
          std::tuple(read.kernels[index].symbol, got.registers, got.static_shared_bytes, got.stack_bytes, got.barriers),
          std::tuple(written.name, written.registers, written.shared_section_bytes, written.total_stack,
                     written.barriers));
    }
  }
}

TEST(BinaryProperties, EveryTruncationIsRefusedWithItsPlace) {
  const std::string container = fatbin({{cubin({{}}), Codec::zstd}});
  const std::string object = elf({{".nv_fatbin", container}});
  for (const std::string& file : {cubin({{}}), container, object, archive({{"k.o/", object + "x"}})}) {
    for (std::size_t size = 9; size + 1 < file.size(); ++size)
      ASSERT_TRUE(is_refused(file.substr(0, size), " at byte ")) << size;
  }
}

TEST(BinaryProperties, DamagedFilesAreRefusedOrSane) {
  const std::string plain = cubin({{.name = "a"}, {.name = "b"}});
  const std::string container = fatbin({{plain, Codec::zstd}, {plain, Codec::lz4}, {plain}});
  std::mt19937 random(2);
  for (const auto& [parser, file] :
       {std::pair(&parsers::cubin, plain), std::pair(&parsers::fatbin, container),
        std::pair(&parsers::host, archive({{"k.o/", elf({{".nv_fatbin", container}})}})),
        std::pair(&parsers::triton, std::string(R"({"num_warps": 4, "shared": 64, "cluster_dims": [2, 1, 1]})"))}) {
    constexpr int rounds = 2000;
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string damaged = file;
      for (int count = 0; count <= round % 4; ++count) damaged[random() % file.size()] = static_cast<char>(random());
      accepted += parsers::accepts(parser, damaged) ? 1 : 0;
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, rounds);
  }
}

}  // namespace
}  // namespace warpbound

#include "analyzer/launch/launch.hpp"

#include <gtest/gtest.h>

#include "analyzer/inputs/devices/profiles.hpp"
#include "analyzer/launch/files/argument_text.hpp"
#include "analyzer/launch/preparation/make_launch.hpp"
#include "analyzer/simulator/simulate.hpp"
#include "models/base/strings.hpp"
#include "tests/analyzer/launch/linked_launch.hpp"

namespace warpbound {
namespace {

Simulation on_an_h100(const Launch& launch) { return simulate(launch, *find_builtin_profile("h100")); }

std::string refusal_of(const Launch& launch) {
  try {
    return concat("none: ", join(on_an_h100(launch).assumptions, " "));
  } catch (const InputError& error) {
    return error.what();
  }
}

double additions(const Launch& launch) {
  const Simulation simulation = on_an_h100(launch);
  EXPECT_EQ(simulation.trust, Trust::full) << join(simulation.assumptions, " ");
  return simulation.counters.or_zero(Counter::global_store_requests) - 1;
}

TEST(Launch, PointersInMemoryAndAliasesAreSimulated) {
  Launch launch = linked_launch();
  EXPECT_EQ(additions(launch), 10);
  launch.regions[0].contents = contents_of_bytes(bytes_of({0, launch.regions[1].address + 80}));
  EXPECT_EQ(additions(launch), 23);
  // Without the alias, the last thread reads the last count instead of the sum.
  launch.parameters[2] = bytes_of({launch.regions[1].address + 128});
  EXPECT_EQ(additions(launch), 63);
}

TEST(Launch, ItsSimulationDoesNotDependOnWhereItsRegionsLie) {
  const Simulation usual = on_an_h100(linked_launch());
  for (const std::uint64_t start : {0x2'0000'0000ULL, 0xff'ffff'fe00ULL, 0x100'0000'0000ULL, 0x7f12'3456'7800ULL}) {
    const Simulation moved = on_an_h100(linked_launch(start));
    for (const Counter counter : all_of<Counter>())
      EXPECT_EQ(moved.counters[counter], usual.counters[counter]) << name_of(counter) << " at " << start;
  }
  EXPECT_EQ(additions(linked_launch(0x2'0000'0028)), 10);  // Its regions then share lines.
}

TEST(Launch, AStrayPointerIsTracedToItsRegion) {
  Launch launch = linked_launch();
  launch.regions[0].contents = contents_of_bytes(bytes_of({0, launch.regions[1].address - 4}));
  EXPECT_PRED2(contains, refusal_of(launch), "out of bounds, at offset -4 of the counts, which has 256 bytes");
  launch = linked_launch(0x2'0000'0000);
  launch.regions[0].contents = contents_of_bytes(bytes_of({0, 0}));
  EXPECT_PRED2(contains, refusal_of(launch), "at address 0, which is in no buffer");
}

TEST(Launch, OneThatCannotBeIsRefused) {
  const auto changed = [](auto change) {
    Launch launch = linked_launch();
    change(launch);
    return refusal_of(launch);
  };
  EXPECT_EQ(changed([](Launch& launch) { ++launch.regions[1].contents.elements; }),
            "the shared buffer overlaps the counts");
  EXPECT_EQ(changed([](Launch& launch) { launch.regions[1].contents.elements = 0; }), "the counts is empty");
  EXPECT_EQ(changed([](Launch& launch) { launch.regions[1].address = 0; }),
            "the counts lies at addresses that no GPU has");
  EXPECT_EQ(changed([](Launch& launch) { launch.regions[0].contents.bytes.pop_back(); }),
            "the data has 15 bytes, but its buffer has 16");
  EXPECT_PRED2(contains, changed([](Launch& launch) { launch.parameters[3].resize(4); }), "not those of the PTX");
}

Launch made_from_an_entry() {
  return make_launch(
      {.entry = {.grid = Dim3{2, 1, 1},
                 .block = Dim3{64, 1, 1},
                 .arguments = {{parse_argument("int=-2", ""), parse_argument("{char=1, float[4]:random, int[3]}", "")}},
                 .symbols = {{"table", parse_argument("int[8]:iota", ""), true},
                             {"rows", parse_argument("half[5]", "")}}},
       .built = {std::make_shared<const Module>(), {.symbol = "k", .parameter_bytes = {4, 24}}},
       .signature = {"k", {{.name = "n"}, {.name = "pair"}}}});
}

TEST(Launch, AnEntrysBuffersBecomeRegionsThatItsBytesPointTo) {
  const Launch launch = made_from_an_entry();
  const std::vector<Region>& regions = launch.regions;
  ASSERT_EQ(regions.size(), 3U);
  EXPECT_NO_THROW(check_regions(launch));
  EXPECT_EQ(launch.parameters,
            (std::vector<std::string>{"\xfe\xff\xff\xff", bytes_of({1, regions[0].address, regions[1].address})}));
  EXPECT_EQ(launch.variables.at(1).contents.bytes, bytes_of({regions[2].address}));
  EXPECT_EQ(std::pair(regions[1].label, regions[1].argument), std::pair(std::string("argument 2 (pair)"), 2));
  EXPECT_EQ(std::pair(regions[2].label, regions[2].argument), std::pair(std::string("the variable rows"), 0));
  EXPECT_EQ((std::array{regions[0].contents.seed, regions[1].contents.seed, launch.variables[0].contents.seed,
                        regions[2].contents.seed}),
            (std::array<std::uint64_t, 4>{1, 2, 3, 4}));
}

TEST(Launch, PointersFollowTheRegionsThatAreRelocated) {
  Launch launch = made_from_an_entry();
  ASSERT_TRUE(launch.is_relocatable);
  // The first takes the second's old address, which must not move again.
  const std::array<std::uint64_t, 3> addresses{launch.regions[1].address, 0x7000'0200, 0x7000'0400};
  relocate(launch, addresses);
  EXPECT_EQ(launch.parameters[1], bytes_of({1, addresses[0], addresses[1]}));
  EXPECT_EQ(launch.variables[1].contents.bytes, bytes_of({addresses[2]}));
  EXPECT_EQ(launch.regions[2].address, addresses[2]);
}

// The first buffer's address is also the struct {int=0, int=8192}.
TEST(Launch, ANumberThatLooksLikeAPointerIsNotRelocated) {
  Launch launch = made_from_an_entry();
  const std::uint64_t number = launch.regions[0].address;
  launch.parameters.push_back(bytes_of({number}));
  relocate(launch, std::array<std::uint64_t, 3>{0x7000'0000, 0x7000'0200, 0x7000'0400});
  EXPECT_EQ(launch.parameters.back(), bytes_of({number}));
}

}  // namespace
}  // namespace warpbound

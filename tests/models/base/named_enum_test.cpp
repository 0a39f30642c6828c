#include <gtest/gtest.h>

#include "models/base/errors.hpp"
#include "models/base/named_enum.hpp"

namespace warpbound {
namespace {

WARPBOUND_NAMED_ENUM(Shade, dark, light)

TEST(NamedEnums, AreSpelledAndParsedByName) {
  EXPECT_EQ(name_of(Shade::light), "light");
  EXPECT_EQ(parse_enum<Shade>(" LIGHT", "shade"), Shade::light);
  EXPECT_THROW(parse_enum<Shade>("grey", "shade"), InputError);
}

TEST(NamedEnums, TablesNeedEachEnumeratorOnceInAnyOrder) {
  EXPECT_EQ((enum_table<Shade, int>({{Shade::light, 7}, {Shade::dark, 3}})[Shade::dark]), 3);
  EXPECT_THROW((enum_table<Shade, int>({{Shade::dark, 1}, {Shade::dark, 2}})), std::logic_error);
  EXPECT_THROW(enum_ranks({Shade::light}), std::logic_error);
}

}  // namespace
}  // namespace warpbound

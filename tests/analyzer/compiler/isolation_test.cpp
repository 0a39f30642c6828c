#include "analyzer/compiler/isolation.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

TEST(Isolation, OnlyTheBodiesWithErrorsGoAndLinesKeepTheirNumbers) {
  const std::string source =
      "namespace n { // {\nint good() { return '}'; }\nint bad(int a) {\n  if (a) { puts(\"}\"); }\n}\n}";
  EXPECT_EQ(without_bodies_at(source, {4}),
            "namespace n { // {\nint good() { return '}'; }\nint bad(int a) { throw 0;\n\n}\n}");
  EXPECT_EQ(without_bodies_at(source, {1, 6}), source);
}

TEST(Isolation, ErrorsAreThoseOfTheFileItself) {
  EXPECT_EQ(lines_with_errors("/a.cu(3): error: x\n/a.cu(4): warning: y\n/b.h(5): error: z\n/a.cu(12): error #20: w",
                              "/a.cu"),
            (std::vector{3, 12}));
}

TEST(Isolation, OtherKernelsAreEmptied) {
  const std::string ptx =
      ".global .u32 t[1] = {1};\n.entry a(.param .u32 p) { { x; }\n}\n.func f() { y; }\n.visible .entry b() { z; }";
  EXPECT_EQ(bodies_of_ptx(ptx),
            (std::map<std::string, std::string>{{"", "{1{ y; "}, {"a", "{ { x; }\n"}, {"b", "{ z; "}}));
  EXPECT_TRUE(bodies_of_ptx(".entry bare .maxntid 32 { ret; }").contains("bare"));
  EXPECT_EQ(
      with_only_kernel(ptx, "b"),
      ".global .u32 t[1] = {1};\n.entry a(.param .u32 p) { ret;\n}\n.func f() { y; }\n.visible .entry b() { z; }");
}

}  // namespace
}  // namespace warpbound

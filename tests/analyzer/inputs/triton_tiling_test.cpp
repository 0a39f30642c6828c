#include "analyzer/inputs/binary/triton_tiling.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

TEST(TritonTiling, AProductsShapeComesFromItsFirstDot) {
  const Tiling tiling = tiling_in_ttir(
      "  %k = tt.load %p : tensor<128x32x!tt.ptr<bf16>> loc(#loc9)\n"
      "  %s = tt.dot %q, %k, %z, inputPrecision = tf32 : tensor<64x128xbf16> * tensor<128x32xbf16> -> "
      "tensor<64x32xf32>\r\n"
      "  %e = math.exp2 %s : tensor<64x32xf32>\n"
      "  %o = tt.dot %e, %v, %a : tensor<64x32xbf16> * tensor<32x128xbf16> -> tensor<64x128xf32> loc(#loc12)\n");
  EXPECT_EQ(tiling.tile, (std::vector{64, 32}));
  EXPECT_EQ(tiling.depth, 128);
  EXPECT_EQ(tiling.element_bytes, 2);
  EXPECT_TRUE(tiling.is_chained);
}

TEST(TritonTiling, TwoProductsOfOneInputAreNoChainWhateverTheirShapes) {
  const std::string shapes = " : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>\n";
  const Tiling tiling = tiling_in_ttir("%g = tt.dot %x, %w, %a" + shapes + "%u = tt.dot %x, %v, %b" + shapes);
  EXPECT_EQ(tiling.products, 2);
  EXPECT_FALSE(tiling.is_chained);
}

TEST(TritonTiling, WithoutAProductTheTileIsTheLargestLoad) {
  EXPECT_EQ(
      tiling_in_ttir("%a = tt.load %p : !tt.ptr<f32>\n"
                     "%b = tt.load %p, %m : tensor<64x!tt.ptr<f32>>\n"
                     "%c = tt.descriptor_load %d[%i, %j] : !tt.tensordesc<tensor<4x256xf16>> -> tensor<4x256xf16>\n")
          .tile,
      (std::vector{4, 256}));
  EXPECT_TRUE(tiling_in_ttir("%b = tt.load %p : tensor<99999999999x!tt.ptr<f32>>").tile.empty());
}

TEST(TritonTiling, TheProductsAreThoseOfOneLoop) {
  const std::string loop =
      "%r = scf.for %n = %lo to %hi step %c32_i32 {\n"
      "  %s = tt.dot %q, %k, %z : tensor<64x128xf16> * tensor<128x32xf16> -> tensor<64x32xf32>\n"
      "  %o = tt.dot %s, %v, %a : tensor<64x32xf16> * tensor<32x128xf16> -> tensor<64x128xf32>\n";
  const Tiling causal = tiling_in_ttir(loop + "}\n" + loop);
  EXPECT_EQ(causal.products, 2);
  EXPECT_TRUE(causal.is_chained);
}

TEST(TritonTiling, ReductionsAndTheGridsAxesAreNoted) {
  const std::string ids = "%i = tt.get_program_id y : i32\n%j = tt.get_program_id x : i32\n";
  EXPECT_EQ(tiling_in_ttir(ids).grid_axes, 2);
  EXPECT_FALSE(tiling_in_ttir(ids).reduces);
  EXPECT_TRUE(tiling_in_ttir("%m = \"tt.reduce\"(%x) <{axis = 0 : i32}> ({\n").reduces);
}

TEST(TritonTiling, AttributesDoNotHideTheShapes) {
  const Tiling fp8 = tiling_in_ttir(
      "%c = tt.dot %a, %b, %z, inputPrecision = tf32 {maxNumImpreciseAcc = 1073741824 : i32} : "
      "tensor<128x64xf8E4M3FN> * tensor<64x256xf8E4M3FN> -> tensor<128x256xf32>\n");
  EXPECT_EQ(fp8.tile, (std::vector{128, 256}));
  EXPECT_EQ(fp8.element_bytes, 1);
  EXPECT_EQ(tiling_in_ttir("%a = tt.load %p {boundaryCheck = array<i32: 0, 1>} : !tt.ptr<tensor<32x64xf16>>\n").tile,
            (std::vector{32, 64}));
}

TEST(TritonTiling, PtxGivesATileOnlyWhereTheWarpGroupsPlacesAreSettled) {
  const std::string instruction = "\twgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%r1,%r2}, %rd1, %rd2;\n";
  const std::string ptx = instruction + instruction + "\twgmma.commit_group.sync.aligned;\n";
  constexpr std::int64_t stage_bytes = 16'384;
  EXPECT_EQ(tiling_in_ptx(ptx, 4, 3, 0).tile, (std::vector{64, 128}));
  EXPECT_EQ(tiling_in_ptx(ptx, 4, 3, 0).depth, 32);
  EXPECT_EQ(tiling_in_ptx(ptx, 8, 4, 4 * stage_bytes).tile, (std::vector{128, 128}));
  EXPECT_TRUE(tiling_in_ptx(ptx, 8, 4, 5 * stage_bytes).tile.empty());  // as a tile of 64 x 256 takes
}

TEST(TritonTiling, GroupsThatAddToTheSameSumsAreOneProductUntilTheyAreAwaited) {
  const std::string step =
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%r1,%r2}, {%r3,%r4}, %rd2;\n"
      "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 3;\n";
  const Tiling tiling = tiling_in_ptx(step + step + step, 4, 3, 0);
  EXPECT_EQ(std::pair(tiling.products, tiling.depth), std::pair(1, 48));
  EXPECT_EQ(tiling_in_ptx(step + "wgmma.wait_group.sync.aligned 0;\n" + step, 4, 3, 0).products, 2);
}

}  // namespace
}  // namespace warpbound

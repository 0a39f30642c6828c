#include <gtest/gtest.h>

#include <set>

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/inputs/binary/line_table.hpp"
#include "analyzer/inputs/binary/stalled_lines.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

constexpr const char* kInliningSource = R"(#include <cuda_fp16.h>
__device__ __noinline__ float apart(const float* in) {
  return __ldg(in) * in[9];
}
template <class T> __global__ void convert(T* out, const float* in) {
  out[threadIdx.x] = T(__shfl_down_sync(~0u, apart(in + threadIdx.x), 1));
}
template __global__ void convert(float*, const float*);
template __global__ void convert(__half*, const float*);
extern "C" __global__ void count(int* total) {
  atomicAdd(total + threadIdx.x, 1);
}
)";

TEST(StalledLinesOfRealCode, AllFallInTheKernelsOwnLines) {
  const TemporaryFolder folder;
  const std::string path = folder.path() / "inlining.cu";
  write_file(path, kInliningSource);
  for (const char* arch : {"sm_80", "sm_90a"}) {  // Their relocations differ.
    SCOPED_TRACE(arch);
    LaunchEntry launch;
    launch.source = path;
    launch.kernel = "count";
    launch.compiler.arch = arch;
    launch.compiler.line_info = true;
    const auto module = Compiler().build(launch).module;
    const LineTable table{ByteView(module->image)};
    ASSERT_EQ(module->contents.kernels.size(), 3);
    for (const CompiledKernel& kernel : module->contents.kernels) {
      std::vector<AddressStalls> addresses;
      int in_headers = 0;
      for (std::uint64_t offset = 0; !table.frames_at(kernel.symbol, offset).empty(); offset += 16) {
        addresses.push_back({kernel.symbol, offset, {{"wait", 1}}});
        in_headers += table.frames_at(kernel.symbol, offset).front().file.ends_with("inlining.cu") ? 0 : 1;
      }
      EXPECT_GT(in_headers, 0) << kernel.symbol;

      std::set<int> numbers;
      for (const LineStalls& line : stalled_lines(addresses, module->image)) {
        EXPECT_TRUE(line.file.ends_with("inlining.cu")) << line.file;
        numbers.insert(line.line);
      }
      const bool is_count = kernel.symbol == "count";
      EXPECT_EQ(numbers.contains(11), is_count);
      EXPECT_EQ(numbers.contains(3), !is_count);
      EXPECT_EQ(numbers.contains(6), !is_count);
    }
  }
}

}  // namespace
}  // namespace warpbound

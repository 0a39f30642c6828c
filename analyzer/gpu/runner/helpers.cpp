#include "analyzer/gpu/runner/helpers.hpp"

#include "analyzer/compiler/compiler.hpp"
#include "models/base/arithmetic.hpp"
#include "support/embedded.hpp"

namespace warpbound {

EmbeddedFiles helper_sources();

namespace {

constexpr unsigned kThreads = 256;
// A whole page: a smaller block would share one with the user's small buffers, and shift them across L2's slices.
constexpr std::size_t kScratchBytes = 2 * kMiB;

Owner<CUmodule> build_helpers(const Device& device) {
  return load_module(
      Compiler().build_text(helper_source(), {.arch = concat("sm_", device.attributes().capability)})->image);
}

}  // namespace

std::string helper_source() {
  std::string text = concat("enum class ValueType {", spelling_of(ValueType{}), "};\nenum class Fill {",
                            spelling_of(Fill{}), "};\n#define WARPBOUND_PORTABLE __device__\n");
  for (const EmbeddedFile& file : helper_sources()) text += file.text;
  return text;
}

Helpers::Helpers(const Device& device) : device_(device), module_(build_helpers(device)), scratch_(kScratchBytes) {}

unsigned Helpers::full_grid() const { return 8 * device_.attributes().sm_count; }

void Helpers::launch(const char* name, unsigned blocks, unsigned threads, CUstream stream,
                     std::vector<const void*> arguments) const {
  WARPBOUND_CUDA(cuLaunchKernel, function_of(module_, name), blocks, 1, 1, threads, 1, 1, 0, stream,
                 const_cast<void**>(arguments.data()), nullptr);
}

void Helpers::fill(CUdeviceptr data, const FillFormula& contents, CUstream stream) const {
  const CUdeviceptr source = 0;
  launch("warpbound_fill", full_grid(), kThreads, stream, {&data, &source, &contents});
}

void Helpers::patch(CUdeviceptr data, CUdeviceptr source, const FillFormula& contents, CUstream stream) const {
  launch("warpbound_patch", full_grid(), kThreads, stream, {&data, &source, &contents});
}

void Helpers::rewrite(CUdeviceptr data, const FillFormula& contents, CUstream stream) const {
  launch("warpbound_fill", full_grid(), kThreads, stream, {&data, &data, &contents});
}

BufferTotals Helpers::compare(CUdeviceptr data, CUdeviceptr other, const FillFormula& contents,
                              double tolerance) const {
  const CUdeviceptr totals = scratch_.address();
  BufferTotals comparison;
  WARPBOUND_CUDA(cuMemsetD8, totals, 0, sizeof comparison);
  launch("warpbound_compare", full_grid(), kThreads, nullptr, {&data, &other, &contents, &tolerance, &totals});
  WARPBOUND_CUDA(cuMemcpyDtoH, &comparison, totals, sizeof comparison);
  return comparison;
}

void Helpers::flush_l2(CUstream stream) {
  if (!evictor_) evictor_.emplace(device_.attributes());
  evictor_->flush_l2(stream);
}

void Helpers::hold(CUstream stream, double microseconds) const {
  const std::int64_t cycles = std::llround(microseconds * device_.attributes().sm_clock_mhz);
  launch("warpbound_wait", 1, 1, stream, {&cycles});
}

}  // namespace warpbound

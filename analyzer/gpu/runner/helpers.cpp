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

// As in helpers.cu.
struct Contents {
  std::uint64_t elements;
  std::uint64_t seed;
  std::uint64_t constant;
  double low;
  double high;
  int type;
  int bytes;
  int fill;
};

Contents contents_of(const Argument& buffer, std::uint64_t seed) {
  const auto [low, high] = buffer.range.value_or(std::array<double, 2>{});
  return {static_cast<std::uint64_t>(buffer.elements),
          seed,
          buffer.bits,
          low,
          high,
          static_cast<int>(buffer.type),
          size_of(buffer.type),
          static_cast<int>(buffer.fill)};
}

Owner<CUmodule> build_helpers(const Device& device) {
  return load_module(
      Compiler().build_text(helper_source(), {.arch = concat("sm_", device.attributes().capability)})->image);
}

}  // namespace

std::string helper_source() {
  std::string text;
  for (const ValueType type : all_of<ValueType>())
    text += concat("#define TYPE_", name_of(type), " ", static_cast<int>(type), "\n");
  for (const Fill fill : all_of<Fill>())
    text += concat("#define FILL_", name_of(fill), " ", static_cast<int>(fill), "\n");
  return concat(text, helper_sources().front().text);
}

Helpers::Helpers(const Device& device) : device_(device), module_(build_helpers(device)), scratch_(kScratchBytes) {}

unsigned Helpers::full_grid() const { return 8 * device_.attributes().sm_count; }

void Helpers::launch(const char* name, unsigned blocks, unsigned threads, CUstream stream,
                     std::vector<const void*> arguments) const {
  WARPBOUND_CUDA(cuLaunchKernel, function_of(module_, name), blocks, 1, 1, threads, 1, 1, 0, stream,
                 const_cast<void**>(arguments.data()), nullptr);
}

void Helpers::fill(CUdeviceptr data, const Argument& buffer, std::uint64_t seed, CUstream stream) const {
  const CUdeviceptr source = 0;
  const Contents contents = contents_of(buffer, seed);
  launch("warpbound_fill", full_grid(), kThreads, stream, {&data, &source, &contents});
}

void Helpers::patch(CUdeviceptr data, CUdeviceptr source, const Argument& buffer, std::uint64_t seed,
                    CUstream stream) const {
  const Contents contents = contents_of(buffer, seed);
  launch("warpbound_patch", full_grid(), kThreads, stream, {&data, &source, &contents});
}

void Helpers::rewrite(CUdeviceptr data, const Argument& buffer, CUstream stream) const {
  const Contents contents = contents_of(buffer, 0);
  launch("warpbound_fill", full_grid(), kThreads, stream, {&data, &data, &contents});
}

BufferTotals Helpers::compare(CUdeviceptr data, CUdeviceptr other, const Argument& buffer, std::uint64_t seed,
                              double tolerance) const {
  const CUdeviceptr totals = scratch_.address();
  const Contents contents = contents_of(buffer, seed);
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

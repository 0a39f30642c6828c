#include "analyzer/gpu/driver/cache_evictor.hpp"

#include <algorithm>
#include <array>

#include "models/base/arithmetic.hpp"
#include "support/embedded.hpp"

namespace warpbound {

EmbeddedFiles cache_evictor_files();

namespace {

// Replacement is not strictly by age, so one L2's worth would leave lines behind.
constexpr std::int64_t kL2Multiple = 4;

}  // namespace

CacheEvictor::CacheEvictor(const DeviceAttributes& gpu)
    : module_(load_module(std::string(cache_evictor_files().front().text))),
      buffer_(kL2Multiple * std::max(kMiB, gpu.l2_bytes.value_or(0))) {
  flush_l2(nullptr);  // The first one writes.
  WARPBOUND_CUDA(cuStreamSynchronize, nullptr);
}

void CacheEvictor::flush_l2(CUstream stream) const {
  constexpr unsigned threads = 256;
  constexpr unsigned bytes_per_thread = 32;  // as in evict.ptx
  CUdeviceptr data = buffer_.address();
  std::array<void*, 1> arguments{&data};
  WARPBOUND_CUDA(cuLaunchKernel, function_of(module_, std::string(kEvictorKernel)),
                 buffer_.bytes() / threads / bytes_per_thread, 1, 1, threads, 1, 1, 0, stream, arguments.data(),
                 nullptr);
}

}  // namespace warpbound

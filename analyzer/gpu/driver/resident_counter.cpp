#include "analyzer/gpu/driver/resident_counter.hpp"

#include <array>
#include <cmath>

#include "support/embedded.hpp"

namespace warpbound {

EmbeddedFiles resident_counter_files();

namespace {

constexpr double kStayUs = 50;
constexpr unsigned kBlocksPerSm = 34;      // more than any SM holds
constexpr std::size_t kCountBytes = 4096;  // a word for the result and one for each SM's number

Owner<CUstream> own_stream() {
  CUstream stream = nullptr;
  WARPBOUND_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return {stream, WARPBOUND_LOADED(driver(), cuStreamDestroy)};
}

}  // namespace

ResidentCounter::ResidentCounter(const DeviceAttributes& gpu)
    : blocks_(kBlocksPerSm * gpu.sm_count),
      stay_cycles_(std::llround(kStayUs * gpu.sm_clock_mhz)),
      module_(load_module(std::string(resident_counter_files().front().text))),
      stream_(own_stream()),
      counts_(kCountBytes) {}

int ResidentCounter::count(int threads, std::int64_t shared_bytes, int carveout_percent) {
  CUfunction function = function_of(module_, std::string(kResidentCounterKernel));
  WARPBOUND_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 static_cast<int>(shared_bytes));
  WARPBOUND_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, carveout_percent);
  CUdeviceptr counts = counts_.address();
  std::array<void*, 2> arguments{&counts, &stay_cycles_};
  WARPBOUND_CUDA(cuMemsetD8Async, counts, 0, counts_.bytes(), stream_.get());
  WARPBOUND_CUDA(cuLaunchKernel, function, blocks_, 1, 1, threads, 1, 1, shared_bytes, stream_.get(), arguments.data(),
                 nullptr);
  int most = 0;
  WARPBOUND_CUDA(cuMemcpyDtoHAsync, &most, counts, sizeof most, stream_.get());
  WARPBOUND_CUDA(cuStreamSynchronize, stream_.get());
  return most;
}

}  // namespace warpbound

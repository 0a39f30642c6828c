#include "analyzer/gpu/runner/transfers.hpp"

#include <chrono>
#include <numeric>
#include <span>

#include "analyzer/gpu/driver/driver.hpp"
#include "models/base/arithmetic.hpp"
#include "models/base/errors.hpp"

namespace warpbound {
namespace {

constexpr std::int64_t kLargest = 64 * kMiB;

template <class Copy>
double gb_per_s(std::int64_t bytes, Copy copy) {
  constexpr int repeats = 5;
  std::vector<double> rates;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    copy();
    WARPBOUND_CUDA(cuStreamSynchronize, nullptr);  // A copy from pageable memory returns once it is staged.
    const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
    rates.push_back(static_cast<double>(bytes) / elapsed.count());
  }
  return quantile(rates, 0.5);
}

void measure(const std::string& kind, std::span<std::uint32_t> host, std::vector<Curve>& curves) {
  const DeviceMemory device(kLargest);
  Curve to_device{kind + "_to_device", "bytes", "gb_per_s"};
  Curve to_host{kind + "_to_host", "bytes", "gb_per_s"};
  for (std::int64_t bytes = 4 * kKiB; bytes <= kLargest; bytes *= 4) {
    const std::span<std::uint32_t> words = host.first(bytes / sizeof(std::uint32_t));
    std::iota(words.begin(), words.end(), 1);
    const auto size = static_cast<double>(bytes);
    to_device.points.push_back(
        {size, gb_per_s(bytes, [&] { WARPBOUND_CUDA(cuMemcpyHtoD, device.address(), words.data(), bytes); })});
    std::fill(words.begin(), words.end(), 0);
    to_host.points.push_back(
        {size, gb_per_s(bytes, [&] { WARPBOUND_CUDA(cuMemcpyDtoH, words.data(), device.address(), bytes); })});
    if (std::accumulate(words.begin(), words.end(), std::uint64_t{0}) != words.size() * (words.size() + 1) / 2) {
      throw MachineError("data copied to the GPU and back came back changed");
    }
  }
  curves.insert(curves.end(), {to_device, to_host});
}

}  // namespace

std::vector<Curve> measure_transfers() {
  std::vector<Curve> curves;
  std::vector<std::uint32_t> pageable(kLargest / sizeof(std::uint32_t));
  measure("pageable", pageable, curves);
  void* address = nullptr;
  WARPBOUND_CUDA(cuMemAllocHost, &address, kLargest);
  const Owner<void*> pinned(address, WARPBOUND_LOADED(driver(), cuMemFreeHost));
  measure("pinned", {static_cast<std::uint32_t*>(address), pageable.size()}, curves);
  return curves;
}

}  // namespace warpbound

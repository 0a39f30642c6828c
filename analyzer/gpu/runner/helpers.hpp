#pragma once

#include <optional>

#include "analyzer/gpu/driver/cache_evictor.hpp"
#include "analyzer/gpu/driver/device.hpp"
#include "analyzer/gpu/driver/resident_counter.hpp"
#include "analyzer/launch/contents.hpp"

namespace warpbound {

// helpers.cu, after all that it needs.
std::string helper_source();

struct BufferTotals {
  std::uint64_t different = 0;
  std::uint64_t non_finite = 0;  // among the different ones
  std::uint64_t sum = 0;
  std::uint64_t hash = 0;  // which the order of the elements changes too
};

// The host's side of helpers.cu.
class Helpers {
 public:
  explicit Helpers(const Device& device);

  void fill(CUdeviceptr data, const FillFormula& contents, CUstream stream) const;
  // Writes only the elements that differ from `source`, or from what fill() gives where that is 0, and spares L2.
  void patch(CUdeviceptr data, CUdeviceptr source, const FillFormula& contents, CUstream stream) const;
  // Reads every element and writes it back, which changes only what the caches hold.
  void rewrite(CUdeviceptr data, const FillFormula& contents, CUstream stream) const;
  // Against `other`, or against what fill() gives where that is 0.
  BufferTotals compare(CUdeviceptr data, CUdeviceptr other, const FillFormula& contents, double tolerance) const;
  void flush_l2(CUstream stream);
  // Keeps the stream busy, so that the launches queued behind it run with no gaps.
  void hold(CUstream stream, double microseconds) const;
  ResidentCounter& residents() { return residents_ ? *residents_ : residents_.emplace(device_.attributes()); }

 private:
  void launch(const char* name, unsigned blocks, unsigned threads, CUstream stream,
              std::vector<const void*> arguments) const;
  [[nodiscard]] unsigned full_grid() const;

  const Device& device_;
  Owner<CUmodule> module_;
  DeviceMemory scratch_;
  std::optional<CacheEvictor> evictor_;
  std::optional<ResidentCounter> residents_;
};

}  // namespace warpbound

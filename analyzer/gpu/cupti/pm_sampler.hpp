#pragma once

#include "analyzer/gpu/cupti/sample_set.hpp"
#include "models/program/sample_sharing.hpp"

struct CUpti_PmSampling_Object;

namespace warpbound {

// Reads the counters of a GPU's units every few microseconds between start() and stop(), and disturbs no kernel.
class PmSampler {
 public:
  // `metrics` must outlive this. `room_ns` is how long a window may last.
  PmSampler(int device, const SampleSet& metrics, bool is_timed, std::int64_t room_ns);

  void start();
  void stop();
  // Reads the window, which lasted `sampled_ns`. start() fails until then. After a loss the sampler gives no more.
  std::vector<Sample> read(std::int64_t sampled_ns);
  [[nodiscard]] bool has_lost_samples() const { return has_lost_samples_; }

 private:
  [[nodiscard]] std::size_t image_bytes(std::int64_t sampled_ns) const;

  const SampleSet& metrics_;
  std::unique_ptr<CUpti_PmSampling_Object, void (*)(CUpti_PmSampling_Object*)> sampler_;
  std::int64_t room_ns_;
  std::unique_ptr<std::uint8_t, void (*)(void*)> image_;  // Only the pages that a reading needs are ever touched.
  bool has_lost_samples_ = false;
};

}  // namespace warpbound

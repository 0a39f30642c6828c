#pragma once

#include <cupti.h>

#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/profile_settings.hpp"

namespace warpbound {

constexpr std::array kTracedKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

// This is CUPTI's default clock, which PyTorch's profiler permanently replaces with the processor's cycles.
std::uint64_t wall_clock_ns();

// The GPUs of this process, through the driver and CUPTI.
class LiveMachine : public Machine {
 public:
  explicit LiveMachine(const ProfileSettings& settings) : settings_(settings) {}

  std::int64_t now_ns() override;
  double processor_seconds() override;
  void flush_records() override;
  void trace(bool is_on) override;
  Origin origin() override;
  void watch_operators(bool is_on) override;
  std::vector<std::string> notes() override;
  std::unique_ptr<Instruments> instruments_for(Handle context) override;
  void within(Handle context, const std::function<void()>& work) override;
  std::unique_ptr<PeriodicTask> repeat(std::function<std::int64_t()> round) override;

 private:
  const ProfileSettings& settings_;
};

}  // namespace warpbound

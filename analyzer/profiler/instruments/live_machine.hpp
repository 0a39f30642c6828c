#pragma once

#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/profile_settings.hpp"

namespace warpbound {

// The GPUs of this process, through the driver and CUPTI.
class LiveMachine : public Machine {
 public:
  explicit LiveMachine(const ProfileSettings& settings) : settings_(settings) {}

  std::int64_t now_ns() override;
  double processor_seconds() override;
  void flush_records() override;
  std::unique_ptr<Instruments> instruments_for(Handle context) override;
  void within(Handle context, const std::function<void()>& work) override;
  std::unique_ptr<PeriodicTask> repeat(std::function<std::int64_t()> round) override;

 private:
  const ProfileSettings& settings_;
};

}  // namespace warpbound

#pragma once

#include <chrono>

#include "analyzer/cupti/pass_cycle.hpp"
#include "analyzer/gpu/driver.hpp"
#include "analyzer/inject/ledger.hpp"

namespace warpbound {

// Counts chosen launches of one CUDA context. The caller serialises the calls, and the context is current.
class ContextCounter {
 public:
  ContextCounter(CUcontext context, const ProfileSettings& settings, Ledger& ledger);

  [[nodiscard]] int gpu() const { return gpu_; }

  // True if the launch is being counted, and after_launch() must follow it.
  bool before_launch(const LaunchRecord& launch, CUfunction function, std::uint32_t call);
  void after_launch();
  // Ends the open pass, if any, and hands its results to the ledger.
  void close();
  // A collective on this stream must have ended before anything is counted.
  void note_collective(CUstream stream);

 private:
  class Pause;

  MetricSet choose_metrics();
  void open(int pass);
  bool becomes_idle();
  bool collective_is_running();

  CUcontext context_;
  const ProfileSettings& settings_;
  Ledger& ledger_;
  int gpu_;
  double spent_s_ = 0;
  std::optional<PassCycle> passes_;  // from the first counted launch on; a Pause looks at it while metrics_ is made
  MetricSet metrics_;
  PassScheduler scheduler_;
  Owner<CUevent> idle_;
  std::map<CUstream, Owner<CUevent>> collectives_;
  std::vector<std::pair<GroupKey, std::uint32_t>> counted_;  // with their calls
  LaunchRecord replayed_;
  // A program can queue all its launches before CUPTI has reported one, so counted launches are also timed from here.
  struct Estimate {
    double launch_us = 0;
    double total_us = 0;
  };
  std::unordered_map<GroupKey, Estimate> estimates_;
  bool is_open_ = false;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point resume_at_;
  std::chrono::steady_clock::time_point launched_;
};

}  // namespace warpbound

#pragma once

#include <cupti.h>

#include <atomic>

#include "analyzer/inject/context_counter.hpp"

namespace warpbound {

// Watches the program's calls into the driver and NVTX, to choose and count launches. Never lets an error reach it.
class Callbacks {
 public:
  // Both must outlive the process's use of CUDA, as must this.
  Callbacks(const ProfileSettings& settings, Ledger& ledger);

  // Collects the open passes; nothing is counted afterwards.
  void finish();
  void unsubscribe();
  [[nodiscard]] std::int64_t launches() const { return launches_; }

 private:
  static void on_call(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call);
  void on_nvtx_call(CUpti_CallbackId id, const CUpti_NvtxData& call);
  void on_launch(CUpti_CallbackId id, const CUpti_CallbackData& call, bool in_window);
  void close_passes(CUcontext only);

  const ProfileSettings& settings_;
  Ledger& ledger_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<bool> counting_;
  std::atomic<std::int64_t> launches_ = 0;
  std::atomic<int> captures_ = 0;
  std::atomic<int> open_ranges_ = 0;
  std::mutex mutex_;  // held from before a counted launch until after it, so that other threads' launches stay out
  std::map<CUcontext, ContextCounter> counters_;
  std::unordered_map<std::size_t, bool> collectives_;
};

}  // namespace warpbound

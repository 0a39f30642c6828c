#pragma once

#include "analyzer/recorder/recorder.hpp"

namespace warpbound {

// From now on, the program's calls into the driver and NVTX go to `recorder`, which must never be destroyed.
void watch_calls(Recorder& recorder, bool with_nvtx);
void stop_watching_calls();

// While it lives, this thread's calls are taken for the profiler's own.
class OwnCalls {
 public:
  OwnCalls();
  ~OwnCalls();
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;

 private:
  bool were_own_;
};

}  // namespace warpbound

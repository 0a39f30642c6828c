#pragma once

#include <filesystem>
#include <memory>

#include "analyzer/gpu/worker/protocol.hpp"
#include "support/descriptor.hpp"

namespace warpbound {

struct WorkerSetup {
  std::filesystem::path program;  // the warpbound program, which need not be what this process runs
  int gpu = 0;
};

// The GPU, in a process of its own: a fault poisons a CUDA process, and only killing it ends a kernel that hangs.
// After either, the next call starts a new one.
class Worker {
 public:
  // Throws a MachineError where there is no such GPU.
  explicit Worker(WorkerSetup setup);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  [[nodiscard]] const DeviceAttributes& device() const { return device_; }
  // False after a failure, which also loses the outputs that the worker kept for comparison.
  [[nodiscard]] bool is_running() const { return process_ != 0; }

  JobResult run(const Job& job);
  std::vector<Curve> measure_transfers();
  [[nodiscard]] const WorkerSetup& setup() const { return setup_; }
  // A second worker on the same GPU, kept for jobs that must not follow CUPTI.
  Worker& sibling();

 private:
  void start();
  int stop();
  Reply ask(const Request& request);
  Reply await_answer();

  WorkerSetup setup_;
  int process_ = 0;
  Descriptor socket_;
  DeviceAttributes device_;
  std::unique_ptr<Worker> sibling_;
};

}  // namespace warpbound

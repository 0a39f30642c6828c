#pragma once

#include <functional>
#include <map>

#include "analyzer/profiler/recorder/trace_collector.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// Returns true if a launcher such as torchrun, mpirun or srun has started this process as one of several.
bool is_one_of_several_ranks();

// The report that one profiled process keeps up to date.
class ProcessFile {
 public:
  using GpuLookup = std::function<DeviceAttributes(int gpu)>;

  ProcessFile(const ProfileSettings& settings, GpuLookup attributes_of_gpu);

  // Saves a snapshot, whose kernels' devices are GPU ordinals. One without kernels or notes leaves no file.
  void write(Snapshot snapshot);

 private:
  std::optional<int> device_of(int gpu);

  const ProfileSettings& settings_;
  GpuLookup attributes_of_gpu_;
  int process_;
  std::optional<int> rank_;
  std::vector<DeviceProfile> devices_;
  std::map<int, std::optional<int>> device_of_gpu_;
  std::vector<std::string> notes_;
};

}  // namespace warpbound

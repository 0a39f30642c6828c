#pragma once

#include <string_view>
#include <vector>

#include "models/data/device_profile.hpp"

namespace warpbound {

// What a profiler recorded: launches in the file's order, and the GPUs that they ran on.
struct Recording {
  struct Device {
    DeviceAttributes attributes;
    std::optional<double> dram_peak_gb_per_s;  // where the file gives it without the bus width
  };
  struct Entry {
    Observation observation;
    std::size_t device = 0;
  };
  std::vector<Device> devices;
  std::vector<Entry> launches;
};

// A CSV export of Nsight Compute's raw or details page.
Recording read_ncu_export(std::string_view text);

}  // namespace warpbound

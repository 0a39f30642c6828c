#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

struct CUpti_Profiler_Host_Object;

namespace warpbound {

// What a MetricHost needs to know of a GPU.
struct Chip {
  std::string name;
  // This is what the device can count at present. If it is empty, all of the chip's metrics are assumed.
  std::vector<std::uint8_t> availability;
};

// CUPTI's knowledge of one chip's metrics: it schedules them into passes and evaluates what was recorded. Needs no GPU.
class MetricHost {
 public:
  enum class Purpose { counting, sampling };

  MetricHost(const Chip& chip, Purpose purpose);

  // Takes a metric's full name. Adding an unknown one would make every later addition fail.
  [[nodiscard]] bool knows(std::string_view name) const;
  // Each call begins a pass.
  void add(std::vector<const char*> names);
  [[nodiscard]] std::vector<std::uint8_t> configuration() const;

  // Returns the metrics of one range or sample.
  [[nodiscard]] std::vector<double> evaluate(std::span<const std::uint8_t> data, std::size_t index,
                                             std::vector<const char*> names) const;

 private:
  std::unique_ptr<CUpti_Profiler_Host_Object, void (*)(CUpti_Profiler_Host_Object*)> host_;
  std::set<std::string, std::less<>> base_names_;
};

std::size_t passes_of(std::vector<std::uint8_t> configuration);

}  // namespace warpbound

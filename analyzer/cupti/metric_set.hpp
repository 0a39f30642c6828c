#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/metrics/metric_table.hpp"

struct CUpti_Profiler_Host_Object;

namespace warpbound {

// The metrics of some tiers that one chip has, scheduled into passes. Needs CUPTI but no GPU.
class MetricSet {
 public:
  // `availability` is what the device can count at present; empty for all that the chip has.
  MetricSet(const std::string& chip, const std::vector<std::uint8_t>& availability, const std::vector<Tier>& tiers);

  [[nodiscard]] const std::vector<const char*>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::uint8_t>& configuration() const { return configuration_; }
  [[nodiscard]] std::vector<Counter> counters() const;
  [[nodiscard]] std::size_t passes() const;

  // Sets the counters that range `range` of the recorded `data` holds.
  void evaluate(const std::vector<std::uint8_t>& data, std::size_t range, Counters& counters) const;

 private:
  std::unique_ptr<CUpti_Profiler_Host_Object, void (*)(CUpti_Profiler_Host_Object*)> host_;
  std::vector<const Metric*> metrics_;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> configuration_;
};

}  // namespace warpbound

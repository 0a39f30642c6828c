#pragma once

#include <cstdint>

#include <string>
#include <vector>

#include "analyzer/gpu/cupti/metric_host.hpp"
#include "analyzer/inputs/metrics/metric_table.hpp"

namespace warpbound {

// Counters that the chip lacks are left out. An `extra` metric, named in full, must exist.
struct MetricGroup {
  std::vector<Counter> counters;
  std::vector<std::string> extra;
};

// Metrics scheduled into passes for one chip. Needs CUPTI but no GPU.
class MetricSet {
 public:
  // Each group begins a pass of its own.
  MetricSet(const Chip& chip, const std::vector<MetricGroup>& groups);
  MetricSet(const Chip& chip, std::vector<Counter> counters, std::vector<std::string> extra = {})
      : MetricSet(chip, std::vector<MetricGroup>{{std::move(counters), std::move(extra)}}) {}

  [[nodiscard]] std::vector<const char*> names() const;
  [[nodiscard]] const std::vector<std::uint8_t>& configuration() const { return configuration_; }
  [[nodiscard]] std::vector<Counter> counters() const;
  [[nodiscard]] std::size_t passes() const;

  // Evaluates one range of the recorded `data`.
  [[nodiscard]] Readings evaluate(const std::vector<std::uint8_t>& data, std::size_t range) const;

 private:
  struct Entry {
    std::string name;
    const Metric* metric = nullptr;  // It is null if the metric maps to none of our counters.
    bool is_extra = false;
  };

  Entry& entry_named(const std::string& name);

  MetricHost host_;
  std::vector<Entry> entries_;
  std::vector<std::uint8_t> configuration_;
};

}  // namespace warpbound

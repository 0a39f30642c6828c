#pragma once

#include "analyzer/gpu/cupti/metric_host.hpp"
#include "analyzer/inputs/metrics/sampled_metrics.hpp"

namespace warpbound {

// The metrics that one chip can sample together. Needs CUPTI but no GPU.
class SampleSet {
 public:
  explicit SampleSet(const std::string& chip);

  [[nodiscard]] const std::vector<SampledMetric>& metrics() const { return metrics_; }
  [[nodiscard]] std::vector<const char*> names() const;
  [[nodiscard]] const std::vector<std::uint8_t>& configuration() const { return configuration_; }

  // Returns a note that names what other chips can sample and this one cannot.
  [[nodiscard]] std::optional<std::string> gaps() const;
  [[nodiscard]] Counters evaluate(std::span<const std::uint8_t> data, std::size_t sample) const;

 private:
  std::vector<SampledMetric> metrics_;
  std::optional<MetricHost> host_;
  std::vector<std::uint8_t> configuration_;
};

}  // namespace warpbound

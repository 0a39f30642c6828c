#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/data/report.hpp"
#include "reports/program_labels.hpp"
#include "support/json_text.hpp"

namespace warpbound {

// What the page draws: the JSON report without its nulls, plus labels and curves, so that the scripts hold no model.
class PageData {
 public:
  explicit PageData(const Report& report);

  Json kernel(const KernelReport& kernel);

  // Everything else. It holds the curves of the kernels seen so far, so it comes last.
  [[nodiscard]] Json head() const;

 private:
  std::optional<std::size_t> curves_index(const KernelReport& kernel);

  const Report& report_;
  std::map<const KernelReport*, KernelRow> program_rows_;
  // Thousands of kernels have a few dozen different occupancy curves.
  std::map<std::string, std::size_t> index_by_needs_;
  std::vector<std::vector<Curve>> occupancy_curves_;
};

}  // namespace warpbound

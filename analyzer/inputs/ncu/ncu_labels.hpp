#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpbound {

constexpr std::string_view kDurationMetric = "gpu__time_duration.sum";
constexpr std::string_view kDeviceNameMetric = "device__attribute_display_name";
constexpr std::string_view kShareOfElapsed = ".avg.pct_of_peak_sustained_elapsed";
constexpr std::string_view kShareOfActive = ".avg.pct_of_peak_sustained_active";

// Returns the metric that any release shows under this label or as "label (metric)". An unknown label is returned
// itself, in lower case.
std::string metric_of_label(std::string_view label, std::string_view unit);

// Lists the metrics that a script or a spreadsheet may have renamed to this: "Dram Bytes Read.Sum",
// "dram_bytes_read_sum".
std::vector<std::string> metrics_respelled_as(std::string_view label);

// Says whether the word is spelled like a metric, and not like a kernel.
bool is_metric_name(std::string_view word);

}  // namespace warpbound

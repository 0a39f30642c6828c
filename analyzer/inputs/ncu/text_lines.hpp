#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/inputs/ncu/ncu_launch.hpp"

// These parse the lines of Nsight Compute's text output. None relies on alignment, which pasting does not keep.
namespace warpbound {

// Works like plain_line(), and also removes Markdown's bars and any leading quote marks, times and ranks.
std::string unadorned_line(std::string_view line);

// Parses "scale(float *) (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.9", and the headings of earlier
// releases and summaries. A summary for each GPU has a line with no kernel: "Device 0, CC 8.9".
std::optional<NcuLaunch> launch_heading(std::string_view line);

// Counts the columns in a line of dashes. Any other line gives 0.
std::size_t ruled_columns(std::string_view line);

struct MetricRow {
  std::string label;
  std::string_view unit;
  std::string_view value;
  std::string_view rest;  // The rest of a line from the GUI, which sets two metrics side by side.
};

// Parses "Duration   us   153.6", or the GUI's "Duration [us] 153.6". A summary has a minimum, a maximum and a mean, of
// which the mean is taken.
std::optional<MetricRow> metric_row(std::string_view line, bool is_summary);

}  // namespace warpbound

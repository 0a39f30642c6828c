#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/inputs/ncu/ncu_launch.hpp"

// The kinds of line in Nsight Compute's text output. None goes by columns, which pasting does not keep.
namespace warpbound {

// As plain_line(), and without Markdown's bars and the quote marks, times and ranks that may begin it.
std::string unadorned_line(std::string_view line);

// "scale(float *) (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.9", and what earlier releases and
// summaries print. A summary for each GPU has a line with no kernel: "Device 0, CC 8.9".
std::optional<NcuLaunch> launch_heading(std::string_view line);

// How many columns a line of dashes rules; 0 for any other line.
std::size_t ruled_columns(std::string_view line);

struct MetricRow {
  std::string label;
  std::string_view unit;
  std::string_view value;
  std::string_view rest;  // of a line copied from the window, which sets two metrics side by side
};

// "Duration   us   153.6", or the window's "Duration [us] 153.6". Of a summary's minimum, maximum and mean, the value
// is the mean.
std::optional<MetricRow> metric_row(std::string_view line, bool is_summary);

}  // namespace warpbound

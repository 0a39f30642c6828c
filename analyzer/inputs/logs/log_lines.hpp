#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace warpbound {

// A line that ptxas or nvlink printed, without what build tools, terminals and CI put around it.
struct LogLine {
  std::int64_t number = 0;
  std::string stream;  // MSBuild's project or Docker's step, whose lines may alternate with those of others
  bool from_linker = false;
  std::string_view level;  // info, warning, error or fatal
  std::string_view message;
};

void visit_log_lines(std::string_view text, const std::function<void(const LogLine&)>& visit);

}  // namespace warpbound

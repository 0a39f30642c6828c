#pragma once

#include "analyzer/inputs/binary/cubin.hpp"

namespace warpbound {

struct LoggedKernel {
  std::string arch;  // Empty where the log does not say.
  CompiledKernel kernel;
};

struct CompilerLog {
  std::vector<LoggedKernel> records;  // In the log's order.
  std::vector<std::string> notes;     // The messages that belong to no record.
  std::vector<std::string> unread;    // The reasons why the records may lack kernels or figures of the build.
  bool build_failed = false;
};

// Reads the output of ptxas -v and nvlink -v, among any other text. `assumed_arch` is for records that name none.
CompilerLog read_compiler_log(std::string_view text, const std::string& assumed_arch = "");

}  // namespace warpbound

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/inputs/logs/compiler_log.hpp"

// A log has no call graph, so these infer which kernel calls which function.
namespace warpbound {

// A device function that is not a kernel.
struct LoggedFunction {
  std::string name;
  std::int64_t frame_bytes = 0;
  std::int64_t spill_store_bytes = 0;
  std::int64_t file = 0;              // This tells apart the runs of the assembler.
  std::optional<std::size_t> caller;  // The record that it is printed in or after, as a kernel's private copy is.
  bool compiled_alone = false;        // True if it has a compile time of its own.
};

struct RecordPlace {
  std::int64_t file = 0;
  std::int64_t own_frame_bytes = 0;
};

// Sets `callee_spill_bytes`. A function that is not a kernel's private copy counts for each kernel that may call it.
void add_callee_spills(const std::vector<LoggedFunction>& functions, const std::vector<RecordPlace>& places,
                       std::vector<LoggedKernel>& records);

// Says whether a function that was compiled alone has a frame too large for every kernel's stack, as before linking.
bool has_uncounted_function(const std::vector<LoggedFunction>& functions, const std::vector<RecordPlace>& places,
                            const std::vector<LoggedKernel>& records);

}  // namespace warpbound

#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analyzer/gates/policy_file.hpp"
#include "analyzer/inputs/ncu/ncu_import.hpp"
#include "analyzer/inputs/readers.hpp"
#include "analyzer/inputs/traces/profiler_tables.hpp"
#include "analyzer/inputs/traces/pytorch_trace.hpp"
#include "analyzer/inputs/traces/trace_database.hpp"
#include "analyzer/inputs/traces/trace_import.hpp"
#include "analyzer/launch/files/launch_file.hpp"
#include "models/summaries/assess_all.hpp"
#include "reports/json/format.hpp"
#include "support/files.hpp"
#include "tests/fuzz/parsers.hpp"

// The readers of recordings and of warpbound's own files, under the rule of parsers.hpp.
namespace warpbound::parsers {

// Whatever a reader lets through, the model must cope with.
inline void check_recording(Report report) {
  for (const KernelReport& kernel : report.kernels) {
    const Observation& observation = kernel.observation;
    require(!kernel.device || *kernel.device < std::ssize(report.devices), "a device that is not there");
    require(std::isfinite(observation.time_us.value_or(0)) && observation.time_us.value_or(0) >= 0,
            "an impossible time");
    for (const auto& shape : {observation.launch.grid, observation.launch.block})
      require(!shape || volume(*shape) > 0, "no volume");
    for (const auto& counter : observation.counters.values)
      require(std::isfinite(counter.value_or(0)) && counter.value_or(0) >= 0, "an impossible counter");
  }
  assess_all(report, {});
}

inline void ncu(std::string_view bytes) { check_recording(import_ncu_export(decode_text(std::string(bytes)), {})); }

// Of Nsight Systems and nvprof, as text or CSV.
inline void tables(std::string_view bytes) {
  check_recording(import_traces(read_profiler_tables(decode_text(std::string(bytes))), {}));
}

inline void sqlite(std::string_view bytes) { check_recording(import_traces(read_trace_database(bytes), {})); }

inline void trace(std::string_view bytes) {
  std::stringbuf text{std::string(bytes)};
  check_recording(import_traces({read_trace_events(text)}, {}));
}

inline void launches(std::string_view bytes) {
  for (const LaunchEntry& launch : read_launches(parse_json(std::string(bytes)), "."))
    require(!launch.name.empty(), "a launch without a name");
}

inline void policy(std::string_view bytes) { read_policy(parse_json(std::string(bytes))); }

inline void profile(std::string_view bytes) {
  require(read_profile(parse_json(std::string(bytes))).sm_count > 0, "a GPU without SMs");
}

inline void report(std::string_view bytes) {
  Report saved = read_report(parse_json(std::string(bytes)));
  assess_all(saved, {});
}

// The telling of a file's kind, and whichever reader that leads to.
inline void file(std::string_view bytes) {
  static const TemporaryFolder folder;
  write_file(folder.path() / "input", bytes);
  const Input input = recognise(folder.path() / "input");
  if (input.kind == InputKind::recording) check_recording(input.read(input.path, {}));
}

}  // namespace warpbound::parsers

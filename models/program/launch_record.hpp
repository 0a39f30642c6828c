#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/base/arithmetic.hpp"
#include "models/data/caller.hpp"

namespace warpbound {

// One launch as a trace records it.
struct LaunchRecord {
  std::string_view name;
  int gpu = 0;
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::int64_t dynamic_shared_bytes = 0;
  std::optional<std::int64_t> static_shared_bytes;
  std::optional<int> registers;
  std::optional<Dim3> cluster;
  std::optional<std::int64_t> carveout_bytes;
  double time_us = 0;
  bool in_graph = false;
  // This is the id of its call if it was counted. Counting slows a launch, so its time is left out if there are others.
  std::optional<std::uint32_t> counted_as;
  std::span<const std::string> scopes;  // the NVTX ranges that were open at its launch, each once
  std::uint64_t code = 0;               // It tells apart kernels that share a name, and is 0 if unknown.
  std::uint64_t site = 0;               // its place in the program's loop, judged by the launch before it
  bool is_disturbed = false;            // An experiment or an instrument changed its time.
  const Caller* caller = nullptr;
};

// A hash of a kernel and its configuration. It uses only what is known before a launch runs.
using GroupKey = std::uint64_t;
GroupKey key_of(const LaunchRecord& launch);

GroupKey mixed_key(GroupKey key, std::uint64_t value);

// The group and the time bin that a launch was put in.
struct GroupPlace {
  GroupKey group = 0;
  int bin = 0;

  auto operator<=>(const GroupPlace&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

}  // namespace warpbound

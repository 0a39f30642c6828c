#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/base/arithmetic.hpp"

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
  // Set if it was counted. That slows a launch, so its time is left out where there are others.
  std::optional<std::uint32_t> counted_as;
  std::span<const std::string> scopes;  // those open at its launch, each once
  std::uint64_t code = 0;               // tells apart kernels that share a name; 0 where that is not known
  std::uint64_t site = 0;               // its place in the program's loop, by the launches before it
  bool is_disturbed = false;            // by an experiment or the like, so that its time is not the kernel's own
};

// The same for launches of one kernel and configuration, from only what is known before a launch runs.
using GroupKey = std::uint64_t;
GroupKey key_of(const LaunchRecord& launch);

GroupKey mixed_key(GroupKey key, std::uint64_t value);

// Where a launch was put: it shares its place with those of its kernel, configuration and rough time.
struct GroupPlace {
  GroupKey group = 0;
  int bin = 0;

  auto operator<=>(const GroupPlace&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

}  // namespace warpbound

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/occupancy.hpp"

namespace warpbound {

// Why a program's kernel gets no experiment.
enum class NoExperiment {
  collective,
  cooperative,
  clustered,
  ordered_specially,
  own_partition,
  fits_at_once,
  in_graph,
  too_few_launches,
  uneven_launches,
  had_no_effect,
  refused,
  out_of_time
};

std::string no_experiment_sentence(NoExperiment reason);

// Returns the most blocks that an SM may really hold, where the driver's calculator says `stated`. The calculator says
// 1 for any kernel with tensor memory, although more start once a block has taken its columns. It also takes the
// carveout as binding, although that is only a hint.
int most_resident_blocks(const Architecture& arch, BlockNeeds needs, int stated);

struct LaunchTraits {
  std::string_view name;
  std::int64_t blocks = 0;
  std::int64_t wave_blocks = 0;  // The GPU holds this many blocks at once.
  bool is_cooperative = false;
  bool is_clustered = false;
  bool is_ordered_specially = false;  // It may start before its predecessor ends, or signals events of its own.
  bool has_own_partition = false;     // The program runs it on a part of the SMs.
};

// Returns why a launch may not be throttled, or nothing if it may. That is safe only if its blocks cannot rely on
// running together.
std::optional<NoExperiment> why_unsafe(const LaunchTraits& launch);

}  // namespace warpbound

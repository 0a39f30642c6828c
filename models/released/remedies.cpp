#include "models/released/remedies.hpp"

#include <algorithm>

#include "models/wording/finding_table.hpp"

namespace warpbound {
namespace {

std::optional<Remedy> remedy_of(const Patient& patient, std::initializer_list<std::string_view> ids) {
  for (const RemedyKind& kind : remedy_kinds()) {
    if (std::find(ids.begin(), ids.end(), kind.id) == ids.end()) continue;
    if (const auto found = kind.examine(patient)) {
      const Treatment& treatment = found->treatment;
      return Remedy{std::string(kind.id), found->message, treatment.demand, treatment.blocks_per_sm, treatment.stall};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Remedy> enlarge_grid(const Patient& patient) { return remedy_of(patient, {"small_grid"}); }
std::optional<Remedy> fill_tail_wave(const Patient& patient) { return remedy_of(patient, {"tail_wave"}); }
std::optional<Remedy> merge_short_blocks(const Patient& patient) { return remedy_of(patient, {"block_launch"}); }
std::optional<Remedy> fill_partial_warps(const Patient& patient) { return remedy_of(patient, {"block_size"}); }
std::optional<Remedy> widen_loads(const Patient& patient) { return remedy_of(patient, {"bytes_in_flight"}); }
std::optional<Remedy> coalesce(const Patient& patient) { return remedy_of(patient, {"misaligned", "uncoalesced"}); }
std::optional<Remedy> avoid_bank_conflicts(const Patient& patient) { return remedy_of(patient, {"bank_conflicts"}); }
std::optional<Remedy> avoid_local_memory(const Patient& patient) { return remedy_of(patient, {"local_memory"}); }
std::optional<Remedy> stop_thrashing(const Patient& patient) { return remedy_of(patient, {"cache_thrashing"}); }
std::optional<Remedy> converge_warps(const Patient& patient) { return remedy_of(patient, {"divergence"}); }
std::optional<Remedy> thin_out_barriers(const Patient& patient) { return remedy_of(patient, {"barriers"}); }
std::optional<Remedy> use_single_precision(const Patient& patient) { return remedy_of(patient, {"fp64"}); }

}  // namespace warpbound

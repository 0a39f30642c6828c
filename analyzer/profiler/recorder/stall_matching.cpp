#include "analyzer/profiler/recorder/stall_matching.hpp"

#include <algorithm>

namespace warpbound {
namespace {

// Returns one entry for each cubin in which a function of this name stalled.
std::vector<KernelStalls> stalls_named(const std::string& name, int row, const StallsByCubin& stalls) {
  std::vector<KernelStalls> found;
  for (const auto& [checksum, addresses] : stalls) {
    KernelStalls own{row, cubin_file_name(checksum)};
    std::copy_if(addresses.begin(), addresses.end(), std::back_inserter(own.addresses),
                 [&](const AddressStalls& address) { return address.function == name; });
    if (!own.addresses.empty()) found.push_back(std::move(own));
  }
  return found;
}

}  // namespace

std::vector<KernelStalls> match_stalls(const std::vector<StallRound>& rounds, std::vector<GroupRow>& rows) {
  constexpr int top_rows = 16;
  std::vector<KernelStalls> matched;
  for (int index = 0; index < std::min<int>(top_rows, static_cast<int>(rows.size())); ++index) {
    Observation& kernel = rows[index].kernel.observation;
    std::vector<KernelStalls> candidates;
    bool has_run = false;
    for (const StallRound& round : rounds) {
      has_run = has_run || round.launched.contains(rows[index].key);
      if (candidates.size() != 1 && round.launched.contains(rows[index].key))
        candidates = stalls_named(kernel.name, index, round.stalls);
    }
    if (candidates.size() == 1) {
      matched.push_back(std::move(candidates.front()));
    } else {
      kernel.notes.emplace_back(
          !has_run
              ? "No source lines: it did not run while they were sampled, which is once the program repeats itself."
          : candidates.empty() ? "No source lines: none of CUPTI's samples fell in it."
                               : "No source lines: several kernels of this name ran while they were sampled.");
    }
  }
  return matched;
}

}  // namespace warpbound

#include "analyzer/recorder/stall_matching.hpp"

#include <algorithm>

namespace warpbound {
namespace {

// One entry for each cubin in which a function of this name stalled.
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
    for (const StallRound& round : rounds) {
      if (candidates.size() != 1 && round.launched.contains(rows[index].key))
        candidates = stalls_named(kernel.name, index, round.stalls);
    }
    if (candidates.size() == 1) {
      matched.push_back(std::move(candidates.front()));
    } else {
      kernel.notes.emplace_back(
          candidates.empty()
              ? "No source lines: it did not run while they were sampled, which is once the program repeats itself."
              : "No source lines: several kernels of this name ran while they were sampled.");
    }
  }
  return matched;
}

}  // namespace warpbound

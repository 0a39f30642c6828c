#include "analyzer/recorder/stall_matching.hpp"

#include <algorithm>

namespace warpbound {

std::vector<KernelStalls> match_stalls(const std::map<int, StallsByCubin>& stalls, const std::set<GroupKey>& sampled,
                                       std::vector<GroupRow>& rows) {
  constexpr int top_rows = 16;
  std::vector<KernelStalls> matched;
  for (int index = 0; index < std::min<int>(top_rows, static_cast<int>(rows.size())); ++index) {
    Observation& kernel = rows[index].kernel.observation;
    const auto of_gpu = stalls.find(rows[index].kernel.gpu);
    std::vector<KernelStalls> candidates;
    if (of_gpu != stalls.end() && sampled.contains(rows[index].key)) {
      for (const auto& [checksum, addresses] : of_gpu->second) {
        KernelStalls own{index, cubin_file_name(checksum)};
        std::copy_if(addresses.begin(), addresses.end(), std::back_inserter(own.addresses),
                     [&](const AddressStalls& address) { return address.function == kernel.name; });
        if (!own.addresses.empty()) candidates.push_back(std::move(own));
      }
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

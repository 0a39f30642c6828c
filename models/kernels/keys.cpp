#include "models/kernels/keys.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/kernels/name_marks.hpp"

namespace warpbound {
namespace {

void number_repeats(const std::vector<KernelReport*>& kernels) {
  std::unordered_set<std::string> taken(2 * kernels.size());
  std::vector<KernelReport*> repeats;
  for (KernelReport* kernel : kernels) {
    if (!taken.insert(kernel->key).second) repeats.push_back(kernel);
  }
  std::map<std::string, int> last_numbers;
  for (KernelReport* kernel : repeats) {
    // A key of a joined report may have a number already.
    const std::string stem = key_number(*kernel) > 1 ? base_key(kernel->observation) : kernel->key;
    int& number = last_numbers.try_emplace(stem, 1).first->second;
    do {
      kernel->key = concat(stem, "#", ++number);
    } while (!taken.insert(kernel->key).second);
  }
}

}  // namespace

void assign_keys(Report& report, const ForEach& for_each) {
  std::vector<std::pair<std::string, KernelReport*>> by_file(report.kernels.size());
  for_each(by_file.size(), [&](std::size_t index) {
    KernelReport& kernel = report.kernels[index];
    kernel.key = base_key(kernel.observation);
    by_file[index] = {file_tag(kernel.observation), &kernel};
  });
  // A parallel build prints its files in any order.
  std::ranges::stable_sort(by_file, {}, &std::pair<std::string, KernelReport*>::first);
  std::vector<KernelReport*> ordered;
  ordered.reserve(by_file.size());
  for (const auto& entry : by_file) ordered.push_back(entry.second);
  number_repeats(ordered);
  mark_similar_names(report.kernels, for_each);
}

void make_keys_unique(Report& report) {
  std::vector<KernelReport*> ordered;
  for (KernelReport& kernel : report.kernels) ordered.push_back(&kernel);
  number_repeats(ordered);
  mark_similar_names(report.kernels);
}

}  // namespace warpbound

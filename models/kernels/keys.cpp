#include "models/kernels/keys.hpp"

#include <map>
#include <set>

#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/kernels/name_marks.hpp"

namespace warpbound {
namespace {

void number_repeats(const std::vector<KernelReport*>& kernels) {
  std::set<std::string> taken;
  for (const KernelReport* kernel : kernels) taken.insert(kernel->key);
  std::set<std::string> seen;
  std::map<std::string, int> last_numbers;
  for (KernelReport* kernel : kernels) {
    if (seen.insert(kernel->key).second) continue;
    // A key of a joined report may have a number already.
    const std::string stem = key_number(*kernel) > 1 ? base_key(kernel->observation) : kernel->key;
    int& number = last_numbers.try_emplace(stem, 1).first->second;
    do {
      kernel->key = concat(stem, "#", ++number);
    } while (!taken.insert(kernel->key).second);
  }
}

}  // namespace

void assign_keys(Report& report) {
  // A parallel build prints its files in any order.
  std::multimap<std::string, KernelReport*> by_file;
  for (KernelReport& kernel : report.kernels) {
    kernel.key = base_key(kernel.observation);
    by_file.emplace(file_tag(kernel.observation), &kernel);
  }
  std::vector<KernelReport*> ordered;
  for (const auto& entry : by_file) ordered.push_back(entry.second);
  number_repeats(ordered);
  mark_similar_names(report.kernels);
}

void make_keys_unique(Report& report) {
  std::vector<KernelReport*> ordered;
  for (KernelReport& kernel : report.kernels) ordered.push_back(&kernel);
  number_repeats(ordered);
  mark_similar_names(report.kernels);
}

}  // namespace warpbound

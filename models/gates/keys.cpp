#include "models/gates/keys.hpp"

#include <map>
#include <set>

#include "models/base/strings.hpp"
#include "models/gates/kernel_identity.hpp"

namespace warpbound {
namespace {

void number_repeats(const std::vector<KernelReport*>& kernels) {
  std::set<std::string> taken;
  for (const KernelReport* kernel : kernels) taken.insert(kernel->key);
  std::map<std::string, int> uses;
  for (KernelReport* kernel : kernels) {
    int& use = uses[kernel->key];
    if (++use == 1) continue;
    while (!taken.insert(concat(kernel->key, "#", use)).second) ++use;
    kernel->key += concat("#", use);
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
}

void make_keys_unique(Report& report) {
  std::vector<KernelReport*> ordered;
  for (KernelReport& kernel : report.kernels) ordered.push_back(&kernel);
  number_repeats(ordered);
}

}  // namespace warpbound

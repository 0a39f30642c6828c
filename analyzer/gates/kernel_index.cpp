#include "analyzer/gates/kernel_index.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "models/base/kernel_names.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

std::vector<std::string> patterns_of(const Selector& selector) {
  return selector.kernels.empty() ? std::vector<std::string>{"*"} : selector.kernels;
}

}  // namespace

KernelIndex::KernelIndex(const Report& report, const KernelNames& names_of_kernel) : report_(report) {
  std::set<std::string> short_names;
  for (int kernel = 0; kernel < std::ssize(report.kernels); ++kernel) {
    const std::vector<std::string> names = names_of_kernel(report.kernels[kernel]);
    if (!names.empty()) short_names.insert(names.front());
    for (const std::string& name : std::set(names.begin(), names.end())) by_spelling_[name].push_back(kernel);
  }
  short_names_.assign(short_names.begin(), short_names.end());
}

std::vector<int> KernelIndex::spelled_otherwise(const std::string& name) const {
  const WantedName wanted(name);
  const auto namesakes = by_spelling_.find(wanted.bare());
  if (namesakes == by_spelling_.end() || contains(name, "@")) return {};
  std::vector<int> close, loose;
  for (const int kernel : namesakes->second) {
    const Observation& observation = report_.kernels[kernel].observation;
    if (const auto match = wanted.match(observation.name, stable_name(observation)))
      (match == NameMatch::loose ? loose : close).push_back(kernel);
  }
  return close.empty() ? loose : close;
}

std::vector<int> KernelIndex::matching(const std::string& pattern, const std::optional<std::string>& arch) const {
  // Only names that begin as the pattern does can match, which keeps a rule for each of thousands of kernels cheap.
  const std::string start = pattern.substr(0, pattern.find_first_of("*?[\\"));
  std::vector<int> kernels;
  for (auto entry = by_spelling_.lower_bound(start); entry != by_spelling_.end() && entry->first.starts_with(start);
       ++entry) {
    if (entry->first == pattern || fnmatch(pattern.c_str(), entry->first.c_str(), 0) == 0)
      kernels.insert(kernels.end(), entry->second.begin(), entry->second.end());
    if (start == pattern) break;
  }
  if (kernels.empty()) kernels = spelled_otherwise(pattern);
  std::erase_if(kernels, [&](int kernel) {
    return arch && compute_capability(*arch) != capability_of(report_.kernels[kernel].observation);
  });
  return kernels;
}

std::vector<int> KernelIndex::selected_by(const Selector& selector) const {
  std::vector<int> kernels;
  if (selector.selects_all()) {
    kernels.resize(report_.kernels.size());
    std::iota(kernels.begin(), kernels.end(), 0);
    return kernels;
  }
  for (const std::string& pattern : patterns_of(selector)) {
    const std::vector<int> more = matching(pattern, selector.arch);
    kernels.insert(kernels.end(), more.begin(), more.end());
  }
  return kernels;
}

std::vector<std::string> KernelIndex::unmatched(const Selector& selector) const {
  std::vector<std::string> messages;
  for (const std::string& pattern : patterns_of(selector)) {
    if (!matching(pattern, selector.arch).empty()) continue;
    const std::string hint = suggestion(pattern, short_names_);
    const bool helps = hint.ends_with('?') && !std::binary_search(short_names_.begin(), short_names_.end(), pattern);
    messages.push_back(concat("'", pattern, "'", selector.arch ? " on " + *selector.arch : "", " matches no kernel",
                              helps ? hint : "."));
  }
  return messages;
}

}  // namespace warpbound

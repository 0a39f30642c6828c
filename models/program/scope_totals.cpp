#include "models/program/scope_totals.hpp"

#include <algorithm>
#include <cctype>

namespace warpbound {
namespace {

constexpr std::size_t kExactNames = 512;
constexpr std::size_t kMostNames = 1024;

std::string without_digits(const std::string& name) {
  std::string folded;
  for (const char letter : name) {
    const bool is_digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
    if (!is_digit || !folded.ends_with('#')) folded += is_digit ? '#' : letter;
  }
  return folded;
}

}  // namespace

int ScopeNames::number_of(const std::string& name) {
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  std::string kept = names_.size() < kExactNames ? name : without_digits(name);
  if (names_.size() >= kMostNames && !numbers_.contains(kept)) kept = "(other ranges)";
  const auto [entry, is_new] = numbers_.try_emplace(kept, static_cast<int>(names_.size()));
  if (is_new) names_.push_back(std::move(kept));
  return entry->second;
}

std::vector<Scope> ScopeNames::ranked(const ScopeTimes& times, std::size_t most) const {
  std::vector<Scope> scopes;
  for (const auto& [number, total_us] : times) scopes.push_back({names_[number], total_us});
  std::stable_sort(scopes.begin(), scopes.end(),
                   [](const Scope& a, const Scope& b) { return a.total_us > b.total_us; });
  scopes.resize(std::min(scopes.size(), most));
  return scopes;
}

}  // namespace warpbound

#pragma once

#include <deque>
#include <map>
#include <span>
#include <unordered_map>

#include "models/data/observation/details.hpp"

namespace warpbound {

struct PythonFrame {
  std::string file;
  std::string function;  // with its class, where that is known
  int line = 0;
};

// Finds the user's own line in a stack whose outermost frame comes first. In a program that is installed as a package,
// that is the innermost line outside the frameworks.
std::optional<CallSite> site_of(std::span<const PythonFrame> frames);

// PyTorch's other calls are of its autograd engine, of that one's nodes, and of ranges such as a compiled region.
bool is_operator(std::string_view name);
// Operators over lists are given hundreds of tensors.
constexpr std::size_t kMostShapes = 6;

// A hash of the line and the module.
std::uint64_t hash_of(const CallSite& site);

// Returns true for a kernel that one of PyTorch's own operators launched, or that its compiler generated.
bool is_from_framework(const Details& kernel);
bool is_from_framework(const Caller& caller);

// Keeps each caller once, at an address that stays valid.
class CallerTable {
 public:
  const Caller* find_or_add(Caller caller);

 private:
  std::unordered_map<std::uint64_t, const Caller*> by_hash_;
  std::deque<Caller> callers_;
};

using CallerTimes = std::map<const Caller*, double>;

// Returns the callers with their times, the most first.
std::vector<Caller> ranked_callers(const CallerTimes& times);

}  // namespace warpbound

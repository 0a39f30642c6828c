#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace warpbound {

// A loop with this share of the weight of another is about as good.
constexpr double kAsGood = 0.9;

struct LoopItem {
  std::uint64_t signature = 0;
  double weight = 0;
  bool ends_step = false;  // An inner loop without it, as over the batches whose gradients add up, is no step.
};

struct FoundLoop {
  struct Round {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::uint64_t anchor = 0;  // a hash of the two items with which each round begins
  std::vector<Round> rounds;
  double weight = 0;  // of the rounds
};

// Finds the loop of at least three rounds that holds most of the weight. Rounds may differ a little. Of nested loops it
// takes the outer one, as a model's step rather than its layer, unless that adds little, as logging does. A `known`
// anchor wins over one that is about as good.
std::optional<FoundLoop> find_loop(std::span<const LoopItem> items, const std::set<std::uint64_t>& known = {});

}  // namespace warpbound

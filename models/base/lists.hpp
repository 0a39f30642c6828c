#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

namespace warpbound {

// Appends the item unless the list has it. This is for short lists whose order matters.
template <class Item>
void add_once(std::vector<Item>& items, std::type_identity_t<Item> item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(std::move(item));
}

}  // namespace warpbound

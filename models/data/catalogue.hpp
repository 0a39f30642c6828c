#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/data/device_profile.hpp"

namespace warpbound {

// A row of devices/catalogue.csv: one GPU as its data sheet has it.
struct Product {
  DeviceProfile profile;
  bool is_compared = false;  // True if every report predicts its kernels' times on this GPU.
  // A name means this product if it has all of `telling_words`, in any order, and otherwise only `other_words`.
  std::vector<std::string> telling_words;
  std::vector<std::string> other_words;
};

const std::vector<Product>& catalogue();

// Takes the catalogue's name, the driver's or a shop's. Returns null if any word does not fit, such as "Laptop".
const Product* find_product(std::string_view name);

// Returns the products that a driver or a profiler may mean by this name: "Orin" is any of several. A GPU without a
// name may be any product.
std::vector<const Product*> products_like(const DeviceAttributes& gpu);

// Keeps only the letters, in lower case, and the digits.
std::string squashed(std::string_view name);

}  // namespace warpbound

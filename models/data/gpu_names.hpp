#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpbound {

// Returns the family of a product: "NVIDIA GeForce RTX 4090 Laptop GPU" gives "rtx4090". An unknown one gives "".
std::string gpu_model(std::string_view product_name);

// Returns 90 for "NVIDIA H100 80GB HBM3".
std::optional<int> capability_of_gpu(std::string_view product_name);

}  // namespace warpbound

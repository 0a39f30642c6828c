#include "models/data/gpu_names.hpp"

#include <cctype>
#include <map>
#include <vector>

#include "models/base/strings.hpp"
#include "models/data/catalogue.hpp"

namespace warpbound {
namespace {

const std::map<std::string, int>& known_models() {
  static const std::map<std::string, int> table = [] {
    // All variants of a family have the same architecture, so only families are listed.
    const std::map<int, std::string_view> by_capability{
        {50, "gtx750 m10"},
        {52, "gtx950 gtx960 gtx970 gtx980 m40 m60"},
        {53, "jetsonnano tx1"},
        {60, "p100 gp100"},
        {61, "gtx1050 gtx1060 gtx1070 gtx1080 p4 p40 titanxp"},
        {62, "tx2"},
        {70, "v100 v100s gv100 titanv"},
        {72, "xavier"},
        {75, "t4 gtx1650 gtx1660 rtx2060 rtx2070 rtx2080 titanrtx quadrortx"},
        {80, "a100 a30 a800"},
        {86, "a2 a10 a10g a16 a40 rtx3050 rtx3060 rtx3070 rtx3080 rtx3090 a2000 a4000 a4500 a5000 a6000"},
        {87, "orin"},
        {89, "l4 l20 l40 l40s rtx4050 rtx4060 rtx4070 rtx4080 rtx4090 rtx2000ada rtx4000ada rtx5000ada rtx6000ada"},
        {90, "h800 h20 gh200"},
        {100, "b100 b200 gb200"},
        {103, "b300 gb300"},
        {110, "thor"},
        {120, "rtx5050 rtx5060 rtx5070 rtx5080 rtx5090 rtxpro"},
        {121, "gb10 dgxspark"}};
    std::map<std::string, int> by_name{
#include "profiled_gpus.inc"  // CMake makes this from the profiles in devices/.
    };
    for (const auto& [capability, names] : by_capability) {
      for (const std::string_view name : split(names, ' ')) by_name.emplace(name, capability);
    }
    return by_name;
  }();
  return table;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : lowercase(text)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

}  // namespace

std::string gpu_model(std::string_view product_name) {
  constexpr std::size_t most_words = 3;  // As in "RTX 6000 Ada".
  const std::vector<std::string> words = words_of(product_name);
  for (std::size_t first = 0; first < words.size(); ++first) {
    std::string run;
    for (std::size_t last = first; last < std::min(words.size(), first + most_words); ++last) {
      run += words[last];
      for (const std::string& name : {run, "rtx" + run}) {
        if (known_models().contains(name)) return name;
      }
    }
  }
  return "";
}

std::optional<int> capability_of_gpu(std::string_view product_name) {
  if (const Product* product = find_product(product_name)) return compute_capability(product->profile.arch);
  const auto found = known_models().find(gpu_model(product_name));
  return found == known_models().end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpbound

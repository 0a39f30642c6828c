// Cures for matrix products, and for attention that is made of them.

#include <algorithm>
#include <set>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/step_advice/cure.hpp"

namespace warpbound {
namespace {

// The tensor cores' fast kernels need rows that are a multiple of this many elements.
constexpr std::int64_t kAlignedElements = 8;
constexpr std::int64_t kPaddedElements = 64;
// An estimate is rough, so a product must take this many times as long before it is called slow.
constexpr double kClearlySlower = 1.5;
// Fused attention reaches about this share of the tensor pipe, and in FP32 of the FP32 pipe.
constexpr double kAttentionShare = 0.47;
constexpr double kAttentionShareInFp32 = 0.6;
// Its backward pass has five products for the forward one's two, and runs them less well.
constexpr double kBackwardOverForward = 3;

std::optional<double> good_product_us(const StepView& view, int index) {
  const auto arithmetic_us =
      view.arithmetic_us(product_flops(view[index]).value_or(0), view[index].reads.back().type, true);
  if (!arithmetic_us) return std::nullopt;
  return std::max(*arithmetic_us / kGoodShareOfTensorPipe, view.dram_us(view.bytes(index)) / kGoodShareOfDram);
}

// Looks at the axis of each matrix along which its elements are adjacent.
std::optional<std::int64_t> odd_size_in(const StepOperation& product) {
  if (contains(short_name_of(product), "conv")) return std::nullopt;
  for (const Tensor& tensor : {product.writes[0], product.reads[product.reads.size() - 2], product.reads.back()}) {
    if (tensor.shape.size() < 2) return std::nullopt;
    const std::int64_t size = tensor.shape[tensor.shape.size() - (tensor.is_contiguous ? 1 : 2)];
    if (size % kAlignedElements != 0 && size > kAlignedElements) return size;
  }
  return std::nullopt;
}

Cure with_good_products(const CureContext& context, FindingId id, const Operations& products) {
  Cure cure{id, "", context.unchanged, products};
  for (const int index : products) cure.step.replace({index}, good_product_us(context.view, index).value_or(0));
  return cure;
}

std::string pace_text(const StepView& view, const Operations& products) {
  double flops = 0;
  for (const int index : products) flops += product_flops(view[index]).value_or(0);
  return concat(products.size() == 1 ? "This product runs" : concat(products.size(), " products run"), " at ",
                rate_text(flops / view.time_us(products) / 1000, "FLOP"));
}

bool is_as_large(const Tensor& tensor, const Tensor& scores) { return elements_of(tensor) == elements_of(scores); }

// Follows the scores from a softmax to the nearest product, and adds the operations on the way.
std::optional<int> product_beside(const StepView& view, int index, bool goes_back, Operations& passed) {
  constexpr int longest_way = 12;
  const Tensor& scores = view[index].writes[0];
  for (int step = 0; step < longest_way; ++step) {
    Operations next = goes_back ? Operations() : view.consumers(index);
    for (std::size_t read = 0; goes_back && read < view[index].reads.size(); ++read) {
      if (const auto producer = view.producer(index, read)) next.push_back(*producer);
    }
    const auto found = std::ranges::find_if(next, [&](int each) {
      if (is_backward(view[each]) || view[each].writes.empty()) return false;
      const bool has_scores = is_as_large(view[each].writes[0], scores);
      return product_flops(view[each]) ? has_scores || !goes_back : has_scores && view.is_light(each);
    });
    if (found == next.end()) return std::nullopt;
    passed.push_back(index = *found);
    if (product_flops(view[index])) return index;
  }
  return std::nullopt;
}

std::optional<double> fused_attention_us(const StepView& view, double flops, const std::string& type) {
  const bool is_wide = type == "float32";
  const std::optional<double> time_us = view.arithmetic_us(flops, type, !is_wide);
  return time_us ? std::optional(*time_us / (is_wide ? kAttentionShareInFp32 : kAttentionShare)) : std::nullopt;
}

// Returns the time with is_causal=True of fused attention that is given a square mask.
std::optional<double> causal_attention_us(const StepView& view, const StepOperation& operation) {
  constexpr std::int64_t shortest = 512;
  const std::size_t query = is_backward(operation) ? 1 : 0;
  if (!contains(short_name_of(operation), "attention") || operation.reads.size() < 4) return std::nullopt;
  const auto is_mask = [&](const Tensor& tensor) {
    return tensor.shape.size() == 4 && tensor.shape[2] == tensor.shape[3] && tensor.shape[3] >= shortest;
  };
  const auto mask = std::find_if(operation.reads.begin() + 3, operation.reads.end(), is_mask);
  if (mask == operation.reads.end()) return std::nullopt;
  const Tensor& queries = operation.reads[query];
  const auto time_us =
      fused_attention_us(view, 2 * elements_of(queries) * static_cast<double>(mask->shape[3]), queries.type);
  return time_us ? std::optional(*time_us * (is_backward(operation) ? kBackwardOverForward : 1)) : std::nullopt;
}

void cure_masks(const CureContext& context) {
  const StepView& view = context.view;
  Cure cure{FindingId::attention, "", context.unchanged, {}, true};
  for (int index = 0; index < view.size(); ++index) {
    const std::optional<double> time_us = causal_attention_us(view, view[index]);
    if (!time_us) continue;
    cure.step.replace({index}, *time_us);
    cure.blamed.push_back(index);
  }
  cure.message =
      concat("Attention takes ", time_text(view.time_us(cure.blamed)),
             " a step with a mask, which makes it compute every score. If the mask only hides later tokens, pass "
             "is_causal=True instead; any other mask would then give other results.");
  if (!cure.blamed.empty()) context.cures.push_back(std::move(cure));
}

}  // namespace

void cure_products(const CureContext& context) {
  const StepView& view = context.view;
  Operations wide, odd;
  for (int index = 0; index < view.size(); ++index) {
    const std::optional<double> good_us = product_flops(view[index]) ? good_product_us(view, index) : std::nullopt;
    if (!good_us || view.time_us({index}) < kClearlySlower * std::max(*good_us, 2 * kShortestKernelUs)) continue;
    const std::string& type = view[index].reads.back().type;
    if (type == "float32" && view.has_kernel(index, {"sgemm", "f32f32_f32f32", "simt", "ffma", "scudnn"})) {
      wide.push_back(index);
    } else if (type != "float64" && odd_size_in(view[index])) {
      odd.push_back(index);
    }
  }
  // One switch serves all products.
  if (!wide.empty()) {
    Cure& cure = context.cures.emplace_back(with_good_products(context, FindingId::tensor_cores, wide));
    cure.message =
        concat(pace_text(view, wide),
               " in FP32, without the tensor cores. Allow TF32 with "
               "torch.set_float32_matmul_precision(\"high\"), which keeps 10 bits of each input's fraction.");
    cure.changes_results = true;
  }
  std::map<std::int64_t, Operations> by_size;
  for (const int index : odd) by_size[odd_size_in(view[index]).value_or(0)].push_back(index);
  for (const auto& [size, products] : by_size) {
    context.cures.emplace_back(with_good_products(context, FindingId::odd_sizes, products)).message =
        concat(pace_text(view, products), ", because the size ", count_text(size), " is no multiple of ",
               kAlignedElements, ". Pad it to ",
               count_text(round_up(size, size > 8 * kPaddedElements ? kPaddedElements : kAlignedElements)), ".");
  }
}

void cure_attention(const CureContext& context) {
  const StepView& view = context.view;
  Cure cure{FindingId::attention, "", context.unchanged, {}, true};
  double bytes = 0;
  bool fell_back = false;
  for (int index = 0; index < view.size(); ++index) {
    if (short_name_of(view[index]) != "_softmax" || view[index].writes.empty() || !view.is_light(index)) continue;
    Operations passed{index};
    const std::optional<int> first = product_beside(view, index, true, passed);
    const std::optional<int> second = product_beside(view, index, false, passed);
    if (!first || !second) continue;
    const double flops = product_flops(view[*first]).value_or(0) + product_flops(view[*second]).value_or(0);
    const std::optional<double> fused_us = fused_attention_us(view, flops, view[*second].reads.back().type);
    if (!fused_us) continue;
    const double floor_us = view.dram_us(view.bytes(*first) + view.bytes(*second) - view[*first].writes[0].bytes -
                                         view[*second].reads[0].bytes);
    Operations forward, backward;
    for (const int each : view.with_relatives(passed)) {
      (is_backward(view[each]) ? backward : forward).push_back(each);
      context.taken.push_back(each);
      cure.blamed.push_back(each);
      bytes += view.bytes(each);
    }
    cure.step.replace(forward, std::max(*fused_us, floor_us / kGoodShareOfDram));
    cure.step.replace(backward, kBackwardOverForward * std::max(*fused_us, floor_us / kGoodShareOfDram));
    fell_back |= view[index].caller && view[index].caller->operator_name == "aten::scaled_dot_product_attention";
  }
  cure.message = concat("Attention writes its scores out, and passes ", bytes_text(bytes), " through memory. ",
                        fell_back ? "scaled_dot_product_attention found no fused kernel: give it four-dimensional "
                                    "16-bit inputs whose heads are a multiple of 8 wide"
                                  : "Use F.scaled_dot_product_attention, which keeps them on the chip",
                        ". Results change by rounding.");
  if (!cure.blamed.empty()) context.cures.push_back(std::move(cure));
  cure_masks(context);
}

}  // namespace warpbound

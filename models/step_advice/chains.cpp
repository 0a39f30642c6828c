#include "models/step_advice/chains.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// A block keeps a row of up to this many elements while it reduces it. A longer one must be read again.
constexpr double kLongestKeptRow = 16'384;

bool is_among(const Operations& sorted, int index) { return std::ranges::binary_search(sorted, index); }

double largest_elements(const std::vector<Tensor>& tensors) {
  double most = 0;
  for (const Tensor& tensor : tensors) most = std::max(most, elements_of(tensor));
  return most;
}

bool reads_twice(const StepView& view, const Operations& chain) {
  return std::ranges::any_of(chain, [&](int index) {
    const StepOperation& operation = view[index];
    if (operation.reads.empty() || operation.writes.empty()) return false;
    const double read = largest_elements(operation.reads);
    const TensorShape& shape = operation.reads[0].shape;
    if (contains(short_name_of(operation), "softmax"))
      return !shape.empty() && static_cast<double>(shape.back()) > kLongestKeptRow;
    return read > kLongestKeptRow * largest_elements(operation.writes) &&
           std::any_of(std::ranges::upper_bound(chain, index), chain.end(),
                       [&](int later) { return largest_elements(view[later].writes) >= read; });
  });
}

// A backward pass can compute again what a light forward operation made.
bool must_be_stored(const StepView& view, const Operations& chain, int writer) {
  const Operations& readers = view.consumers(writer);
  return readers.empty() || std::ranges::any_of(readers, [&](int reader) {
           const bool recomputes = view.is_light(reader) && is_backward(view[reader]) && !is_backward(view[writer]);
           return !is_among(chain, reader) && !recomputes;
         });
}

bool in_same_pass(const StepOperation& a, const StepOperation& b) {
  return a.caller && b.caller && a.caller->backward == b.caller->backward &&
         a.caller->in_optimizer == b.caller->in_optimizer;
}

}  // namespace

Chain chain_of(const StepView& view, Operations operations) {
  Chain chain{std::move(operations)};
  // By storage and offset, with the largest view of each.
  std::map<std::pair<std::int64_t, std::int64_t>, double> inputs, outputs;
  std::set<std::int64_t> given, made;
  double operations_on_elements = 0;
  for (const int index : chain.operations) {
    const StepOperation& operation = view[index];
    chain.bytes += view.bytes(index);
    operations_on_elements += std::max(largest_elements(operation.reads), largest_elements(operation.writes));
    for (std::size_t read = 0; read < operation.reads.size(); ++read) {
      const Tensor& tensor = operation.reads[read];
      if (made.contains(tensor.storage)) continue;
      given.insert(tensor.storage);
      double& bytes = inputs[{tensor.storage, tensor.offset}];
      bytes = std::max(bytes, view.read_bytes(index, read));
    }
    const bool is_stored = must_be_stored(view, chain.operations, index);
    for (const Tensor& tensor : operation.writes) {
      made.insert(tensor.storage);
      // What it was given and changes in place outlasts the step.
      outputs[{tensor.storage, tensor.offset}] = is_stored || given.contains(tensor.storage) ? tensor.bytes : 0;
    }
  }
  const double passes = reads_twice(view, chain.operations) ? 2 : 1;
  for (const auto& entry : inputs) chain.fused_bytes += passes * entry.second;
  for (const auto& entry : outputs) chain.fused_bytes += entry.second;
  chain.fused_bytes = std::min(chain.fused_bytes, chain.bytes);
  // Each is one instruction, where the pipe's rate counts a multiply-add as two.
  chain.floor_us = std::max(view.dram_us(chain.fused_bytes),
                            view.arithmetic_us(2 * operations_on_elements, "float32", false).value_or(0));
  return chain;
}

// A chain can take more operations until something outside it needs one of its results.
std::vector<Chain> chains_of(const StepView& view, const Operations& left_out) {
  std::vector<int> heads(view.size());
  std::iota(heads.begin(), heads.end(), 0);
  const auto head_of = [&](int index) {
    while (heads[index] != index) index = heads[index] = heads[heads[index]];
    return index;
  };
  std::vector<bool> is_member(view.size()), is_open(view.size());
  for (int index = 0; index < view.size(); ++index) {
    is_open[index] = is_member[index] = view.is_light(index) && !is_among(left_out, index);
    for (std::size_t read = 0; read < view[index].reads.size(); ++read) {
      const std::optional<int> producer = view.producer(index, read);
      const int head = producer ? head_of(*producer) : index;
      if (head == index || !is_open[head]) continue;
      if (is_member[index] && in_same_pass(view[index], view[*producer])) {
        heads[head] = index;
      } else {
        is_open[head] = false;
      }
    }
  }
  std::map<int, Operations> by_head;
  for (int index = 0; index < view.size(); ++index) {
    if (is_member[index]) by_head[head_of(index)].push_back(index);
  }
  std::vector<Chain> chains;
  chains.reserve(by_head.size());
  for (auto& entry : by_head) chains.push_back(chain_of(view, std::move(entry.second)));
  return chains;
}

}  // namespace warpbound

// Cures for operators that have a faster relative, and for loops of them in Python.

#include <algorithm>
#include <set>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/step_advice/cure.hpp"

namespace warpbound {
namespace {

// What a better operator would replace, and what it would take.
struct Replacement {
  Operations operations;
  double time_us = 0;
};

struct SlowOperator {
  FindingId id;
  std::optional<Replacement> (*find)(const StepView& view, int index);
  std::string_view subject;
  std::string_view advice;
  bool changes_results = false;
};

double passes_us(const StepView& view, double passes, double bytes) {
  return view.dram_us(passes * bytes) / kGoodShareOfDram;
}

// An embedding's backward pass sorts the indices too, but adds up equal ones in parallel.
std::optional<Replacement> accumulating_put(const StepView& view, int index) {
  constexpr double sorting_us = 30;
  const StepOperation& operation = view[index];
  if (!view.has_kernel(index, {"indexing_backward_kernel"}) || operation.reads.size() < 2) return std::nullopt;
  const Tensor &table = operation.reads.front(), &values = operation.reads.back();
  const double bytes = elements_of(values) * table.bytes / std::max(1.0, elements_of(table));
  return Replacement{{index}, sorting_us + passes_us(view, 2, bytes)};
}

// Selecting takes a pass for each few bits of the keys.
std::optional<Replacement> partly_used_sort(const StepView& view, int index) {
  constexpr double passes = 7, most_used = 0.125;
  const StepOperation& operation = view[index];
  if (short_name_of(operation) != "sort" || operation.reads.empty() || is_backward(operation)) return std::nullopt;
  Operations parts = view.with_relatives({index});
  std::erase_if(parts, [&](int each) { return is_backward(view[each]); });
  const auto last =
      std::find_if(parts.rbegin(), parts.rend(), [&](int each) { return short_name_of(view[each]) == "sort"; });
  const std::string outer = operation.caller ? operation.caller->operator_name.value_or("") : "";
  if (last == parts.rend() || *last != index || !outer.ends_with("sort")) return std::nullopt;
  double used_elements = 0;
  for (const int reader : view.consumers(parts.back())) {
    for (std::size_t read = 0; read < view[reader].reads.size(); ++read)
      used_elements += view.producer(reader, read) == parts.back() ? elements_of(view[reader].reads[read]) : 0;
  }
  // A kernel of no operator may read all of it.
  const bool has_unknown_reader =
      parts.back() + 1 < view.size() && !view[parts.back() + 1].name && view.launches({parts.back() + 1}) > 0;
  if (has_unknown_reader || used_elements > most_used * elements_of(operation.reads[0])) return std::nullopt;
  return Replacement{parts, passes_us(view, passes, operation.reads[0].bytes)};
}

std::optional<Replacement> product_with_one_hot(const StepView& view, int index) {
  const StepOperation& operation = view[index];
  if (!product_flops(operation) || is_backward(operation)) return std::nullopt;
  for (std::size_t read = 0; read < operation.reads.size(); ++read) {
    Operations way{index};
    std::optional<int> source = view.producer(index, read);
    for (; source && short_name_of(view[*source]) == "copy_" && !view[*source].reads.empty();
         source = view.producer(*source, 0))
      way.push_back(*source);
    if (!source || !view[*source].caller || view[*source].caller->operator_name != "aten::one_hot") continue;
    way.push_back(*source);
    way = view.with_relatives(way);
    const bool has_backward = std::ranges::any_of(way, [&](int each) { return is_backward(view[each]); });
    return Replacement{way, passes_us(view, has_backward ? 6 : 2, operation.writes[0].bytes)};
  }
  return std::nullopt;
}

std::optional<Replacement> in_double_precision(const StepView& view, int index) {
  const StepOperation& operation = view[index];
  const auto is_double = [](const Tensor& tensor) { return tensor.type == "float64"; };
  if (std::ranges::none_of(operation.reads, is_double) && std::ranges::none_of(operation.writes, is_double))
    return std::nullopt;
  if (!view.is_light(index) && !product_flops(operation)) return std::nullopt;
  if (short_name_of(operation) == "copy_" && !operation.reads.empty() &&
      operation.reads[0].type != operation.writes[0].type)
    return Replacement{{index}, 0};
  const double arithmetic_us = view.arithmetic_us(product_flops(operation).value_or(0), "float32", false).value_or(0);
  return Replacement{{index}, std::max(arithmetic_us / kGoodShareOfDram, passes_us(view, 0.5, view.bytes(index)))};
}

constexpr std::array kSlowOperators{
    SlowOperator{FindingId::better_operator, accumulating_put,
                 "The backward pass of indexing, or an accumulating index_put,",
                 "as it adds up equal indices one after another. Use F.embedding, index_select or index_add_. Results "
                 "change by rounding.",
                 true},
    SlowOperator{FindingId::better_operator, partly_used_sort, "Sorting",
                 "and no operator of the step reads much of the result. If only the largest or smallest few are "
                 "needed, use torch.topk."},
    SlowOperator{FindingId::better_operator, product_with_one_hot, "A product with one-hot rows",
                 "and only picks rows. Use F.embedding, or index_add_ where it sums them."},
    SlowOperator{FindingId::fp64, in_double_precision, "Work on float64",
                 "where float32 has half the bytes. NumPy's arrays are float64 unless told otherwise. Convert once, if "
                 "the precision allows.",
                 true}};

// A line that runs this often in a step, with kernels this short, is a loop of tiny launches.
constexpr std::size_t kFewestRounds = 8;
constexpr double kLongestTinyUs = 15;
constexpr std::size_t kMostLoopsTried = 128;

// Returns true if a round needs what a product or the like made of an earlier one, as a model's layers do.
bool is_sequential(const StepView& view, const Operations& rounds) {
  enum Descent { none, light, heavy };
  std::vector<Descent> descents(view.size(), none);
  for (int index = rounds.front(); index <= rounds.back(); ++index) {
    Descent& descent = descents[index];
    for (std::size_t read = 0; read < view[index].reads.size(); ++read) {
      if (const auto producer = view.producer(index, read)) descent = std::max(descent, descents[*producer]);
    }
    const bool is_round = std::ranges::binary_search(rounds, index);
    if (descent == heavy && is_round) return true;
    if (is_round || descent != none) descent = view.is_light(index) ? std::max(descent, light) : heavy;
  }
  return false;
}

double batched_us(const StepView& view, const Operations& rounds) {
  std::map<std::pair<std::int64_t, std::int64_t>, double> distinct;
  double flops = 0, bytes = 0;
  for (const int index : rounds) {
    for (std::size_t read = 0; read < view[index].reads.size(); ++read)
      distinct[{view[index].reads[read].storage, view[index].reads[read].offset}] = view.read_bytes(index, read);
    for (const Tensor& tensor : view[index].writes) distinct[{tensor.storage, tensor.offset}] = tensor.bytes;
    flops += product_flops(view[index]).value_or(0);
  }
  for (const auto& entry : distinct) bytes += entry.second;
  const std::vector<Tensor>& reads = view[rounds.front()].reads;
  const std::string type = reads.empty() ? "" : reads.back().type;
  const double arithmetic_us = view.arithmetic_us(flops, type, type != "float32").value_or(0) / kGoodShareOfTensorPipe;
  return std::max(
      {view.time_us(rounds) / static_cast<double>(rounds.size()), passes_us(view, 1, bytes), arithmetic_us});
}

}  // namespace

void cure_slow_operators(const CureContext& context) {
  const StepView& view = context.view;
  for (const SlowOperator& slow : kSlowOperators) {
    Cure cure{slow.id, "", context.unchanged, {}, slow.changes_results};
    for (int index = 0; index < view.size(); ++index) {
      const std::optional<Replacement> found = slow.find(view, index);
      if (!found) continue;
      cure.step.replace(found->operations, found->time_us);
      cure.blamed.insert(cure.blamed.end(), found->operations.begin(), found->operations.end());
      if (slow.id != FindingId::better_operator) continue;
      const Operations parts = view.with_relatives(found->operations);
      context.taken.insert(context.taken.end(), parts.begin(), parts.end());
    }
    cure.message = concat(slow.subject, " takes ", time_text(view.time_us(cure.blamed)), " a step, ", slow.advice);
    if (!cure.blamed.empty()) context.cures.push_back(std::move(cure));
  }
}

void cure_loops(const CureContext& context) {
  const StepView& view = context.view;
  std::map<std::tuple<std::string_view, int, std::optional<std::string>, std::string_view>, Operations> by_call;
  for (int index = 0; index < view.size(); ++index) {
    const std::optional<Caller>& caller = view[index].caller;
    if (caller && view[index].name && !caller->backward && !caller->in_optimizer && !caller->is_compiled)
      by_call[{caller->file, caller->line, caller->module, short_name_of(view[index])}].push_back(index);
  }
  // A loop's body may have several lines, so a function is batched as a whole, or not at all.
  std::map<UserFunction, std::vector<const Operations*>> loops;
  for (const auto& [call, rounds] : by_call) {
    const std::optional<Caller>& caller = view[rounds.front()].caller;
    if (caller && rounds.size() >= kFewestRounds &&
        view.time_us(rounds) <= kLongestTinyUs * static_cast<double>(rounds.size()))
      loops[function_of(*caller)].push_back(&rounds);
  }
  std::size_t tried = 0;
  for (const auto& [function, calls] : loops) {
    if (std::ranges::any_of(
            calls, [&](const Operations* rounds) { return ++tried > kMostLoopsTried || is_sequential(view, *rounds); }))
      continue;
    Cure cure{FindingId::python_loop, "", context.unchanged};
    std::set<TensorShape> shapes;
    for (const Operations* rounds : calls) {
      Operations backward = view.with_relatives(*rounds);
      std::erase_if(backward, [&](int each) { return !is_backward(view[each]); });
      cure.step.replace(*rounds, batched_us(view, *rounds));
      cure.step.replace(backward, 2 * batched_us(view, *rounds));
      cure.blamed.insert(cure.blamed.end(), rounds->begin(), rounds->end());
      context.taken.insert(context.taken.end(), backward.begin(), backward.end());
    }
    for (const int index : *calls.front())
      shapes.insert(view[index].reads.empty() ? TensorShape() : view[index].reads[0].shape);
    context.taken.insert(context.taken.end(), cure.blamed.begin(), cure.blamed.end());
    cure.message =
        concat("A loop in Python makes ", count_text(std::ssize(cure.blamed)), " tiny calls a step. ",
               shapes.size() == 1
                   ? "Do all its rounds at once, on one tensor with an axis for them."
                   : "Do all its rounds at once: on one tensor, or on a list with the torch._foreach_ operators.");
    context.cures.push_back(std::move(cure));
  }
}

}  // namespace warpbound

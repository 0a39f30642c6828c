// Cures for copies that a step could do without.

#include <algorithm>
#include <set>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/step_advice/cure.hpp"

namespace warpbound {
namespace {

WARPBOUND_NAMED_ENUM(Copying, layout, cast, repeated_cast, clone)

// Each follows the time that the copies take, and the types of casts.
constexpr auto kAdviceOnCopies = enum_table<Copying, std::string_view>(
    {{Copying::layout,
      " only to change the layout or repeat data. Keep the data in the layout in which it is used; most operators take "
      "transposed and expanded tensors as they are."},
     {Copying::cast, ". Keep the data in one type, which changes its rounding."},
     {Copying::repeated_cast, ", of data that the step does not change. Cast it once, before the loop."},
     {Copying::clone, " and change nothing. Drop them if the original is not written later."}});

class WrittenStorages {
 public:
  // What a kernel of no operator writes is not known, and gradients are there to change the weights.
  explicit WrittenStorages(const Step& step) {
    for (const StepOperation& each : step.operations) {
      const bool launches = std::ranges::count(each.work, WorkKind::kernel, &StepWork::kind) > 0;
      may_be_any_ |= (launches && each.writes.empty()) || is_backward(each);
      for (const Tensor& tensor : each.writes) known_.insert(tensor.storage);
    }
  }

  [[nodiscard]] bool may_hold(const Tensor& tensor) const { return may_be_any_ || known_.contains(tensor.storage); }

 private:
  std::set<std::int64_t> known_;
  bool may_be_any_ = false;
};

// A copy into a part of a tensor is no needless one.
std::optional<Copying> copying_of(const StepView& view, int index, const WrittenStorages& written) {
  const StepOperation& operation = view[index];
  if (operation.reads.size() != 1 || is_backward(operation) || !operation.caller) return std::nullopt;
  const std::string outer = operation.caller->operator_name.value_or("");
  const Tensor &from = operation.reads[0], &to = operation.writes[0];
  if (outer == "aten::copy_" || contains(outer, "pad") || operation.caller->in_optimizer) return std::nullopt;
  if (from.type == to.type)
    return from.is_contiguous && to.is_contiguous && from.bytes == to.bytes ? Copying::clone : Copying::layout;
  if (!written.may_hold(from)) return Copying::repeated_cast;
  // Autocast casts within other operators, and weights that change must be cast anew.
  const bool is_asked_for = outer == "aten::to" || outer == "aten::type_as";
  return is_asked_for && view.producer(index, 0) && !view.consumers(index).empty() ? std::optional(Copying::cast)
                                                                                   : std::nullopt;
}

void cure_by_dropping(const CureContext& context, Copying kind, const Operations& copies) {
  const StepView& view = context.view;
  const StepOperation& largest = view[std::ranges::max(copies, {}, [&](int index) { return view.bytes(index); })];
  const std::string &from = largest.reads[0].type, &to = largest.writes[0].type;
  Cure cure{FindingId::needless_copies,
            concat(from != to ? "Casts" : "Copies", " take ", time_text(view.time_us(copies)), " a step",
                   from != to ? concat(", from ", from, " to ", to) : "", kAdviceOnCopies[kind]),
            context.unchanged, copies, kind == Copying::cast};
  cure.step.replace(copies, 0);
  context.cures.push_back(std::move(cure));
}

// Returns the share of a concatenation that only copies an earlier one, or a tensor that outlasts the step.
double recopied_share(const StepView& view, int index) {
  constexpr double least_share = 0.5, least_share_of_kept = 0.8;
  const StepOperation& operation = view[index];
  if (short_name_of(operation) != "cat" || operation.reads.size() != 2 || operation.writes.empty() ||
      is_backward(operation))
    return 0;
  const std::optional<int> producer = view.producer(index, 0);
  const double share = operation.reads[0].bytes / std::max(1.0, operation.writes[0].bytes);
  return (producer ? short_name_of(view[*producer]) == "cat" && share >= least_share : share > least_share_of_kept)
             ? std::min(1.0, share)
             : 0;
}

}  // namespace

void cure_copies(const CureContext& context, const Operations& copies) {
  const WrittenStorages written(context.view.step);
  EnumMap<Copying, Operations> needless;
  for (const int index : copies) {
    if (const auto kind = copying_of(context.view, index, written)) needless[*kind].push_back(index);
  }
  for (const Copying kind : all_of<Copying>()) {
    for (const Operations& group : by_function(context.view, needless[kind])) cure_by_dropping(context, kind, group);
  }
}

void cure_appending(const CureContext& context) {
  const StepView& view = context.view;
  Cure cure{FindingId::needless_copies, "", context.unchanged};
  for (int index = 0; index < view.size(); ++index) {
    const double share = recopied_share(view, index);
    if (share <= 0) continue;
    cure.step.replace({index}, (1 - share) * view.time_us({index}));
    cure.blamed.push_back(index);
    context.taken.push_back(index);
  }
  cure.message =
      concat("Appending with cat copies all that is already there, for ", time_text(view.time_us(cure.blamed)),
             " a step. Collect the parts and cat them once, or write them into a tensor of the final size.");
  if (!cure.blamed.empty()) context.cures.push_back(std::move(cure));
}

// cuDNN's tensor-core kernels want the channels last.
void cure_convolution_layout(const CureContext& context) {
  const auto transposes = [&](const StepWork& work, const Turn&) {
    const KernelReport* kernel = context.view.kernel_of(work);
    return kernel != nullptr &&
           (contains(kernel->observation.name, "nchwToNhwc") || contains(kernel->observation.name, "nhwcToNchw"));
  };
  Cure cure{FindingId::needless_copies, "", context.unchanged};
  double time_us = 0;
  cure.blamed = change_work(context.view, cure.step, transposes, [&](const StepWork& work, Turn& turn) {
    time_us += work.time_us;
    turn = {};
  });
  cure.message = concat("Convolutions transpose their tensors for ", time_text(time_us),
                        " a step. Move the model and its input to memory_format=torch.channels_last.");
  if (time_us > 0) context.cures.push_back(std::move(cure));
}

}  // namespace warpbound

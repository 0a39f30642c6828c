// Cures for data that passes through memory more often than it must.

#include <algorithm>
#include <set>

#include "models/base/lists.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/step_advice/chains.hpp"
#include "models/step_advice/cure.hpp"

namespace warpbound {
namespace {

struct KnownChain {
  std::vector<std::string_view> has;
  std::string_view operator_name;
};

// The first that fits names a chain.
const std::vector<KnownChain>& known_chains() {
  static const std::vector<KnownChain> chains{
      {{"mean", "var"}, "F.layer_norm"},
      {{"mean", "std"}, "F.layer_norm"},
      {{"mean", "sub", "sqrt"}, "F.layer_norm"},
      {{"mean", "sub", "rsqrt"}, "F.layer_norm"},
      {{"pow", "mean", "rsqrt"}, "F.rms_norm"},
      {{"pow", "mean", "sqrt"}, "F.rms_norm"},
      {{"pow", "tanh", "mul"}, "F.gelu"},
      {{"erf", "mul"}, "F.gelu"},
      {{"scatter", "mul", "sum"}, "F.cross_entropy or F.nll_loss on the labels"},
      {{"_softmax", "log"}, "F.log_softmax or F.cross_entropy"},
      {{"sigmoid", "log"}, "F.binary_cross_entropy_with_logits"},
      {{"exp", "sum", "log"}, "torch.logsumexp or F.cross_entropy"},
      {{"exp", "sum", "div"}, "torch.softmax"},
      {{"sub", "pow", "sum"}, "torch.cdist or F.mse_loss"},
      {{"sigmoid", "mul"}, "F.silu"}};
  return chains;
}

std::optional<std::string_view> operator_for(const StepView& view, const Operations& chain) {
  std::set<std::string_view> names;
  for (const int index : chain) {
    const std::string_view name = short_name_of(view[index]);
    if (!is_backward(view[index])) names.insert(name.ends_with('_') ? name.substr(0, name.size() - 1) : name);
  }
  const auto known = std::ranges::find_if(known_chains(), [&](const KnownChain& each) {
    return std::ranges::all_of(each.has, [&](std::string_view name) { return names.contains(name); });
  });
  return known != known_chains().end() ? std::optional(known->operator_name) : std::nullopt;
}

// " in LlamaRMSNorm and LlamaMLP", where the chains lie in several modules.
std::string chief_modules(const StepView& view, const Operations& operations) {
  constexpr std::size_t most_named = 3;
  std::map<std::string, double> times_us;
  for (const int index : operations) {
    if (const auto& caller = view[index].caller; caller && caller->module)
      times_us[*caller->module] += view.time_us({index});
  }
  std::vector<std::string> names;
  for (const auto& entry : times_us) names.push_back(entry.first);
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return times_us[name]; });
  names.resize(std::min(names.size(), most_named));
  return names.size() > 1 ? concat(", mostly in ", join(names, ", ")) : "";
}

void cure_by_fusing(const CureContext& context, const std::vector<const Chain*>& chains) {
  const StepView& view = context.view;
  Cure cure{FindingId::fusion, "", context.unchanged, {}, true};
  double bytes = 0, fused_bytes = 0;
  std::vector<std::string> operators;
  for (const Chain* chain : chains) {
    cure.step.replace(chain->operations, chain->floor_us / kGoodShareOfDram);
    cure.blamed.insert(cure.blamed.end(), chain->operations.begin(), chain->operations.end());
    bytes += chain->bytes;
    fused_bytes += chain->fused_bytes;
    if (const auto name = operator_for(view, chain->operations)) add_once(operators, std::string(*name));
  }
  const std::string modules = chief_modules(view, cure.blamed);
  const std::string hint = operators.empty() ? ""
                           : modules.empty() ? concat(", or use ", operators.front(), " if that is what they compute")
                                             : concat("; ", join(operators, " and "), " would do a part of it");
  cure.message =
      concat(plural(view.launches(cure.blamed), "kernel"), " pass ", bytes_text(bytes), " through memory where ",
             chains.size() == 1 ? "one" : count_text(std::ssize(chains)), " would move ", bytes_text(fused_bytes),
             modules, ". Fuse them with torch.compile", hint, ". Results change by rounding.");
  context.cures.push_back(std::move(cure));
}

enum class Copying { layout, cast, repeated_cast, clone };

// A copy into a part of a tensor is no needless one.
std::optional<Copying> copying_of(const StepView& view, int index) {
  const StepOperation& operation = view[index];
  if (short_name_of(operation) != "copy_" || operation.reads.size() != 1 || is_backward(operation) || !operation.caller)
    return std::nullopt;
  const std::string outer = operation.caller->operator_name.value_or("");
  const Tensor &from = operation.reads[0], &to = operation.writes[0];
  if (outer == "aten::copy_" || contains(outer, "pad") || operation.caller->in_optimizer) return std::nullopt;
  if (from.type == to.type)
    return from.is_contiguous && to.is_contiguous && from.bytes == to.bytes ? Copying::clone : Copying::layout;
  // What a kernel of no operator writes is not known, and gradients are there to change the weights.
  const bool may_be_written = std::ranges::any_of(view.step.operations, [&](const StepOperation& each) {
    const bool is_opaque = each.writes.empty() && std::ranges::count(each.work, WorkKind::kernel, &StepWork::kind) > 0;
    return is_opaque || is_backward(each) ||
           std::ranges::find(each.writes, from.storage, &Tensor::storage) != each.writes.end();
  });
  if (!may_be_written) return Copying::repeated_cast;
  // Autocast casts within other operators, and weights that change must be cast anew.
  const bool is_asked_for = outer == "aten::to" || outer == "aten::type_as";
  return is_asked_for && view.producer(index, 0) && !view.consumers(index).empty() ? std::optional(Copying::cast)
                                                                                   : std::nullopt;
}

void cure_copies(const CureContext& context, Copying kind, const Operations& copies) {
  const StepView& view = context.view;
  for (const Operations& group : by_function(view, copies)) {
    const bool casts = kind == Copying::cast || kind == Copying::repeated_cast;
    Cure cure{FindingId::needless_copies, "", context.unchanged, group, kind == Copying::cast};
    cure.step.replace(group, 0);
    const StepOperation& largest = view[std::ranges::max(group, {}, [&](int index) { return view.bytes(index); })];
    const std::string what = concat(casts ? "Casts" : "Copies", " take ", time_text(view.time_us(group)), " a step");
    const std::string types = concat(", from ", largest.reads[0].type, " to ", largest.writes[0].type);
    cure.message = kind == Copying::layout
                       ? concat(what,
                                " only to change the layout or repeat data. Keep the data in the layout in which it is "
                                "used; most operators take transposed and expanded tensors as they are.")
                   : kind == Copying::clone
                       ? concat(what, " and change nothing. Drop them if the original is not written later.")
                   : kind == Copying::cast
                       ? concat(what, types, ". Keep the data in one type, which changes its rounding.")
                       : concat(what, types, ", of data that the step does not change. Cast it once, before the loop.");
    context.cures.push_back(std::move(cure));
  }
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
  const StepView& view = context.view;
  Cure cure{FindingId::needless_copies, "", context.unchanged};
  double time_us = 0;
  for (int index = 0; index < view.size(); ++index) {
    for (std::size_t place = 0; place < view[index].work.size(); ++place) {
      const KernelReport* kernel = view.kernel_of(view[index].work[place]);
      if (kernel == nullptr ||
          (!contains(kernel->observation.name, "nchwToNhwc") && !contains(kernel->observation.name, "nhwcToNchw")))
        continue;
      time_us += view[index].work[place].time_us;
      cure.step.turns_of(index)[place] = {};
      add_once(cure.blamed, index);
    }
  }
  cure.message = concat("Convolutions transpose their tensors for ", time_text(time_us),
                        " a step. Move the model and its input to memory_format=torch.channels_last.");
  if (time_us > 0) context.cures.push_back(std::move(cure));
}

}  // namespace

void cure_optimizer(const CureContext& context) {
  const StepView& view = context.view;
  Operations updates;
  for (int index = 0; index < view.size(); ++index) {
    if (view.is_light(index) && view[index].caller && view[index].caller->in_optimizer) updates.push_back(index);
  }
  context.taken.insert(context.taken.end(), updates.begin(), updates.end());
  for (const Operations& group : by_function(view, updates)) {
    const Chain chain = chain_of(view, group);
    Cure cure{
        FindingId::unfused_optimizer,
        concat("The optimizer passes ", bytes_text(chain.bytes), " through memory in ",
               plural(view.launches(group), "kernel"), " where one pass would move ", bytes_text(chain.fused_bytes),
               ". Give it fused=True, or compile its step if it has no such option. Results change by rounding."),
        context.unchanged, group, true};
    cure.step.replace(group, chain.floor_us / kGoodShareOfDram);
    context.cures.push_back(std::move(cure));
  }
}

void cure_chains(const CureContext& context) {
  const StepView& view = context.view;
  cure_appending(context);
  std::ranges::sort(context.taken);
  const std::vector<Chain> chains = chains_of(view, context.taken);
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Chain*>> by_place;
  std::map<Copying, Operations> copies;
  for (const Chain& chain : chains) {
    const Caller& caller = *costliest_caller(view, chain.operations);
    if (chain.operations.size() > 1) by_place[{caller.file, caller.function}].push_back(&chain);
    // Fusing would keep one of several copies in a row.
    if (!std::ranges::all_of(chain.operations, [&](int index) { return short_name_of(view[index]) == "copy_"; }))
      continue;
    for (const int index : chain.operations) {
      if (const auto kind = copying_of(view, index)) copies[*kind].push_back(index);
    }
  }
  for (const auto& entry : by_place) cure_by_fusing(context, entry.second);
  for (auto& [kind, operations] : copies) {
    std::ranges::sort(operations);
    cure_copies(context, kind, operations);
  }
  cure_convolution_layout(context);
}

}  // namespace warpbound

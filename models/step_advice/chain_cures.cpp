// Cures for kernels that pass the same data through memory one after another.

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
  std::ranges::sort(context.taken);
  const std::vector<Chain> chains = chains_of(view, context.taken);
  std::map<UserFunction, std::vector<const Chain*>> fusable;
  Operations copies;
  for (const Chain& chain : chains) {
    if (chain.operations.size() > 1) fusable[function_of(*costliest_caller(view, chain.operations))].push_back(&chain);
    // Fusing would keep one of several copies in a row.
    if (std::ranges::all_of(chain.operations, [&](int index) { return short_name_of(view[index]) == "copy_"; }))
      copies.insert(copies.end(), chain.operations.begin(), chain.operations.end());
  }
  for (const auto& entry : fusable) cure_by_fusing(context, entry.second);
  std::ranges::sort(copies);
  cure_copies(context, copies);
}

}  // namespace warpbound

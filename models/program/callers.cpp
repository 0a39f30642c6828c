#include "models/program/callers.hpp"

#include <algorithm>
#include <tuple>

#include "models/base/strings.hpp"
#include "models/program/launch_record.hpp"

namespace warpbound {
namespace {

// A program with changing shapes has endless callers; past this many, new ones lose their shapes.
constexpr std::size_t kMostCallers = 1 << 15;

// PyTorch's traces give a package's files relative to the folder of packages.
bool is_in_folder(std::string_view file, std::string_view folder) {
  return file.starts_with(folder) || contains(file, concat("/", folder));
}

bool is_in_any(std::string_view file, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](std::string_view folder) { return is_in_folder(file, folder); });
}

// A user's own folder may have such a name too, as in examples/torch/train.py.
bool is_in_framework(std::string_view file) {
  constexpr std::array packages{"torch/", "triton/", "cupy/", "cupyx/", "jax/", "numba/", "numba_cuda/", "warpbound/"};
  const std::size_t installed = file.rfind("-packages/");
  if (installed != std::string_view::npos) file.remove_prefix(file.find('/', installed) + 1);
  return std::ranges::any_of(packages, [&](const char* package) { return file.starts_with(package); }) ||
         is_in_any(file, {"torch/nn/", "torch/autograd/", "torch/optim/", "torch/utils/", "torch/_", "jax/_src/"});
}

enum class Owner { user, package, nobody };

Owner owner_of(std::string_view file) {
  if (file.starts_with('<')) {
    const bool is_typed = file == "<string>" || file.starts_with("<stdin") || contains(file, "python-input");
    return is_typed ? Owner::user : Owner::nobody;
  }
  if (is_in_framework(file)) return Owner::nobody;
  if (contains(file, "-packages/")) return Owner::package;
  const bool is_console_script = contains(file, "/bin/") && !file.ends_with(".py");
  return contains(file, "/lib/python3") || contains(file, "/lib64/python3") || is_console_script ? Owner::nobody
                                                                                                 : Owner::user;
}

bool is_timing_candidates(const PythonFrame& frame) {
  return is_in_any(frame.file, {"torch/_dynamo/convert_frame.py", "torch/_inductor/compile_fx.py",
                                "torch/_inductor/runtime/benchmarking.py"}) ||
         (is_in_folder(frame.file, "triton/runtime/autotuner.py") && frame.function.ends_with("_bench"));
}

// PyTorch's own modules are everywhere in a model, so they are named after the nearest other module around them.
std::optional<std::string> module_in(std::span<const PythonFrame> frames) {
  constexpr std::string_view ending = ".forward";
  std::optional<std::string> module;
  std::string holder;
  for (const PythonFrame& frame : frames) {
    if (!frame.function.ends_with(ending)) continue;
    const std::string_view qualified =
        std::string_view(frame.function).substr(0, frame.function.size() - ending.size());
    const std::string name(split(qualified, '.').back());
    if (name == "Sequential" || name == "<locals>") continue;
    const bool is_leaf = is_in_folder(frame.file, "torch/nn/");
    module = is_leaf && !holder.empty() ? concat(holder, ".", name) : name;
    if (!is_leaf) holder = name;
  }
  return module;
}

std::uint64_t with_text(std::uint64_t hash, const std::optional<std::string>& text) {
  return mixed_key(hash, text ? std::hash<std::string>()(*text) : 0);
}

}  // namespace

std::optional<CallSite> site_of(std::span<const PythonFrame> frames) {
  // What runs below the compiler's frames was generated, wherever its file is.
  const auto compiler = std::ranges::find_if(frames, [](const PythonFrame& frame) {
    return is_in_any(frame.file, {"torch/_inductor/", "torch/_functorch/_aot_autograd/"});
  });
  const std::span written(frames.begin(), compiler);
  const auto innermost = [&](Owner owner) {
    return std::find_if(written.rbegin(), written.rend(),
                        [&](const PythonFrame& frame) { return owner_of(frame.file) == owner; });
  };
  auto own = innermost(Owner::user);
  if (own == written.rend()) own = innermost(Owner::package);
  if (own == written.rend()) return std::nullopt;
  return CallSite{
      .file = own->file,
      .line = own->line,
      .function = own->function,
      .module = module_in(written),
      .is_compiled = compiler != frames.end(),
      .in_optimizer = std::any_of(written.rbegin(), own,
                                  [](const PythonFrame& frame) { return is_in_folder(frame.file, "torch/optim/"); }),
      .is_tuning = std::ranges::any_of(frames, is_timing_candidates)};
}

bool is_operator(std::string_view name) { return contains(name, "::") && !contains(name, "autograd::"); }

std::uint64_t hash_of(const CallSite& site) {
  std::uint64_t hash = with_text(std::hash<std::string>()(site.file), site.module);
  for (const int part : {site.line, int{site.is_compiled}, int{site.in_optimizer}, int{site.is_tuning}})
    hash = mixed_key(hash, part);
  return hash;
}

bool is_from_framework(const Caller& caller) {
  return caller.is_compiled || (caller.operator_name && caller.operator_name->starts_with("aten::"));
}

bool is_from_framework(const Details& kernel) {
  return std::ranges::any_of(kernel.callers, [](const Caller& caller) { return is_from_framework(caller); });
}

const Caller* CallerTable::find_or_add(Caller caller) {
  std::uint64_t hash = mixed_key(with_text(hash_of(caller), caller.operator_name), int{caller.backward});
  for (const TensorShape& shape : caller.shapes) {
    for (const std::int64_t size : shape) hash = mixed_key(hash, size);
    hash = mixed_key(hash, shape.size());
  }
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) return found->second;
  if (callers_.size() < kMostCallers || caller.shapes.empty())
    return by_hash_[hash] = &callers_.emplace_back(std::move(caller));
  caller.shapes.clear();
  return find_or_add(std::move(caller));
}

std::vector<Caller> ranked_callers(const CallerTimes& times) {
  std::vector<Caller> callers;
  for (const auto& [caller, time_us] : times) callers.emplace_back(*caller).total_us = time_us;
  std::ranges::sort(callers, {}, [](const Caller& caller) {
    return std::tuple_cat(std::tuple(-caller.total_us), std::tie(caller.file, caller.line, caller.module,
                                                                 caller.operator_name, caller.shapes, caller.backward));
  });
  return callers;
}

}  // namespace warpbound

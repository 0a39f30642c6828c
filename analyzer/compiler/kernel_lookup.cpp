#include "analyzer/compiler/kernel_lookup.hpp"

#include <algorithm>

#include "models/base/demangle.hpp"

namespace warpbound {
namespace {

std::string squeezed(std::string text) {
  std::erase(text, ' ');
  return text;
}

// 0: the symbol; 1: the signature or full name; 2: without namespaces; 3: without template arguments.
std::optional<int> distance(const CompiledKernel& kernel, const std::string& name) {
  if (kernel.symbol == name || name.empty()) return 0;
  const std::string wanted = squeezed(name);
  const std::string demangled = demangle(kernel.symbol);
  const std::string full = squeezed(function_name(demangled));
  if (full == wanted || (contains(name, "(") && squeezed(demangled).ends_with(wanted))) return 1;
  if (full.ends_with("::" + wanted)) return 2;
  return concat("::", without_template_arguments(full)).ends_with("::" + wanted) ? std::optional(3) : std::nullopt;
}

}  // namespace

std::vector<const CompiledKernel*> kernels_named(const Cubin& cubin, const std::string& name) {
  std::vector<const CompiledKernel*> nearest;
  std::optional<int> least;
  for (const CompiledKernel& kernel : cubin.kernels) {
    const auto found = distance(kernel, name);
    if (!found || (least && found > least)) continue;
    if (found != least) nearest.clear();
    least = found;
    nearest.push_back(&kernel);
  }
  return nearest;
}

const CompiledKernel& kernel_named(const Cubin& cubin, const std::string& name) {
  constexpr std::size_t most_listed = 30;
  const auto matches = kernels_named(cubin, name);
  if (matches.size() == 1) return *matches.front();
  if (cubin.kernels.empty())
    throw InputError("it holds no kernel; a template needs its arguments: --kernel 'NAME<float>'");
  std::vector<std::string> names;
  if (matches.empty()) {
    for (const CompiledKernel& kernel : cubin.kernels) names.push_back(function_name(demangle(kernel.symbol)));
    throw InputError(concat("it has no kernel '", name, "'", suggestion(name, names)));
  }
  for (std::size_t index = 0; index < std::min(matches.size(), most_listed); ++index)
    names.push_back(demangle(matches[index]->symbol));
  throw InputError(concat("name one of these ", matches.size(), " kernels with --kernel:\n  ", join(names, "\n  ")));
}

const CompiledKernel& instantiated_kernel(const Cubin& before, const Cubin& after, const std::string& name) {
  const std::string template_name(without_template_arguments(name));
  if (const auto exact = kernels_named(after, name); exact.size() == 1) return *exact.front();
  for (const CompiledKernel* kernel : kernels_named(after, template_name)) {
    const auto is_same = [&](const CompiledKernel& old) { return demangle(old.symbol) == demangle(kernel->symbol); };
    if (std::none_of(before.kernels.begin(), before.kernels.end(), is_same)) return *kernel;
  }
  return kernel_named(after, template_name);
}

}  // namespace warpbound

#include "analyzer/compiler/inventory/dynamic_stacks.hpp"

#include <set>

#include "models/base/strings.hpp"

namespace warpbound {

void mark_dynamic_stacks(std::string_view ptx, Cubin& cubin) {
  if (!contains(ptx, "alloca.u")) return;
  std::set<std::string_view> allocating, calling;
  std::string_view kernel;  // empty within another function
  for (std::string_view line : split(ptx, '\n')) {
    line = line.substr(0, line.find("//"));
    if (const std::size_t entry = line.find(".entry "); entry != std::string_view::npos) {
      const std::string_view rest = line.substr(line.find(' ', entry));
      kernel = trim(rest.substr(0, rest.find('(')));
    } else if (contains(line, ".func")) {
      kernel = "";
    }
    if (contains(line, "alloca.u")) allocating.insert(kernel);
    if (contains(line, "call.uni") || contains(line, "call ")) calling.insert(kernel);
  }
  for (CompiledKernel& each : cubin.kernels) {
    each.resources.unbounded_stack |=
        allocating.contains(each.symbol) || (allocating.contains("") && calling.contains(each.symbol));
  }
}

}  // namespace warpbound

#include "analyzer/compiler/inventory/dynamic_stacks.hpp"

#include "analyzer/compiler/isolation.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

void mark_dynamic_stacks(std::string_view ptx, Cubin& cubin) {
  if (!contains(ptx, "alloca.u")) return;
  std::map<std::string, std::string> bodies = bodies_of_ptx(ptx);
  const bool callee_allocates = contains(bodies[""], "alloca.u");
  for (CompiledKernel& each : cubin.kernels) {
    const std::string& body = bodies[each.symbol];
    const bool calls = contains(body, "call.uni") || contains(body, "call ");
    each.resources.unbounded_stack |= contains(body, "alloca.u") || (callee_allocates && calls);
  }
}

}  // namespace warpbound

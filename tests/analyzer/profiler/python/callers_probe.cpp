// A library for tests/python/test_callers.py. It takes each of PyTorch's products on the CPU for a launch.

#include "analyzer/profiler/python/python_callers.hpp"
#include "reports/json/observation_fields.hpp"
#include "reports/json/program_fields.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

PythonCallers& callers() {
  static auto* own = new PythonCallers(TorchDevice::cpu);
  return *own;
}

std::unique_ptr<TorchLibrary> launcher;
std::mutex origins_mutex;
std::vector<Origin> origins;

void launch() {
  Origin origin = callers().origin();
  const std::lock_guard lock(origins_mutex);
  origins.push_back(std::move(origin));
}

std::unique_ptr<CallContext> launch_products(const TorchCall& call) {
  if (launcher->name_of(call).ends_with("mm") || launcher->name_of(call) == "aten::_foreach_add_") launch();
  return nullptr;
}

const char* take_launches() {
  static std::string text;
  Json launches = Json::array();
  for (const Origin& origin : std::exchange(origins, {})) {
    Json& each = launches.emplace_back(origin.caller != nullptr ? encode(*origin.caller) : Json());
    if (origin.operation == nullptr) continue;
    const OperatorCall& call = *origin.operation;
    each.update({{"name", call.name},
                 {"number", call.number},
                 {"inputs", encode(call.inputs)},
                 {"outputs", encode(call.outputs)}});
  }
  text = Json{{"launches", launches}, {"notes", callers().notes()}}.dump();
  return text.c_str();
}

}  // namespace
}  // namespace warpbound

#pragma GCC visibility push(default)
extern "C" {

void probe_launch() { warpbound::launch(); }
const char* probe_take() { return warpbound::take_launches(); }

void probe_watch(int is_on) {
  using namespace warpbound;
  callers().watch_operators(is_on != 0);
  if (launcher == nullptr) launcher = TorchLibrary::of_this_process(TorchDevice::cpu);
  launcher->observe(launch_products, nullptr);
}
}
#pragma GCC visibility pop

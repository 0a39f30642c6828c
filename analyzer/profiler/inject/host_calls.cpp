#include "analyzer/profiler/inject/host_calls.hpp"

#include <algorithm>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/profiler/inject/launch_callbacks.hpp"

namespace warpbound {
namespace {

enum class HostCall { other, plain_copy, copy, wait, instantiation };

// Each call has many versions, and every driver adds some, so they are told by their names.
HostCall host_call_named(std::string_view name) {
  const auto is_any = [&](std::initializer_list<std::string_view> beginnings) {
    return std::ranges::any_of(beginnings, [&](std::string_view beginning) { return name.starts_with(beginning); });
  };
  if (is_any({"cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD", "cuMemcpyAsync", "cuMemsetD8", "cuMemsetD16",
              "cuMemsetD32"}) ||
      name == "cuMemcpy" || name == "cuMemcpy_ptds")
    return HostCall::plain_copy;
  if (is_any({"cuMemcpy", "cuMemset"})) return HostCall::copy;
  if (is_any({"cuStreamSynchronize", "cuCtxSynchronize", "cuEventSynchronize"})) return HostCall::wait;
  return is_any({"cuGraphInstantiate"}) ? HostCall::instantiation : HostCall::other;
}

const std::vector<HostCall>& host_calls_by_id() {
  static const std::vector<HostCall> calls = [] {
    std::vector<HostCall> all;
    const char* name = nullptr;
    for (CUpti_CallbackId id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; ++id) {
      const CUptiResult result = WARPBOUND_CUPTI_RESULT(cuptiGetCallbackName, CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
      all.push_back(result == CUPTI_SUCCESS && name != nullptr ? host_call_named(name) : HostCall::other);
    }
    return all;
  }();
  return calls;
}

}  // namespace

std::vector<CUpti_CallbackId> host_calls() {
  std::vector<CUpti_CallbackId> ids;
  for (CUpti_CallbackId id = 0; id < host_calls_by_id().size(); ++id) {
    if (host_calls_by_id()[id] != HostCall::other) ids.push_back(id);
  }
  return ids;
}

// The parameters of all the calls of one kind begin alike.
bool on_host_call(Recorder& recorder, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const HostCall kind = host_calls_by_id().at(id);
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  if (kind == HostCall::other) return false;
  if (kind == HostCall::instantiation) {
    const auto& given = parameters_of<cuGraphInstantiateWithFlags_params>(call);
    if (!enters && !has_failed(call)) recorder.graph_was_instantiated(*given.phGraphExec, given.hGraph);
  } else if (!enters) {
    recorder.after_copy_or_wait();
  } else if (kind == HostCall::wait) {
    recorder.before_wait(call.correlationId);
  } else {
    recorder.before_copy(call.correlationId,
                         kind == HostCall::plain_copy ? parameters_of<cuMemcpy_params>(call).ByteCount : 0);
  }
  return true;
}

}  // namespace warpbound

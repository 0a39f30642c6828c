#include "analyzer/profiler/inject/nvtx.hpp"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <filesystem>
#include <set>

namespace warpbound {
namespace {

struct NvtxState {
  OpenRanges ranges;
  std::mutex mutex;
  std::set<std::string> handles;  // Their addresses are the handles of domains and registered strings.
};

NvtxState& nvtx_state() {
  static NvtxState* state = [] {
    // Another thread may hold a lock at the moment of a fork.
    pthread_atfork(nullptr, nullptr, [] { state = new NvtxState; });
    return new NvtxState;
  }();
  return *state;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* text) {
  const std::wstring_view wide(text != nullptr ? text : L"");
  try {
    return std::filesystem::path(std::u32string(wide.begin(), wide.end()));
  } catch (const std::filesystem::filesystem_error&) {
    return "";  // Nothing may be thrown into the program.
  }
}

std::string text_of(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return "";
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return text_of(event->message.ascii);
  if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE) return text_of(event->message.unicode);
  const bool is_registered = event->messageType == NVTX_MESSAGE_TYPE_REGISTERED && event->message.registered != nullptr;
  return is_registered ? *reinterpret_cast<const std::string*>(event->message.registered) : "";
}

template <class Text>
const void* handle_for(const Text* text) {
  NvtxState& state = nvtx_state();
  const std::lock_guard lock(state.mutex);
  return &*state.handles.insert(text_of(text)).first;
}

template <class Text>
const void* register_text(const void* /*domain*/, const Text* text) {
  return handle_for(text);
}

template <class Text>
int push_in(const void* domain, const Text* text) {
  return program_ranges().push(domain, text_of(text));
}

template <class Text>
int push_range(const Text* text) {
  return push_in(nullptr, text);
}

template <class Text>
nvtxRangeId_t start_range(const Text* text) {
  return program_ranges().start(text_of(text));
}

int pop_in(const void* domain) { return program_ranges().pop(domain); }
int pop_range() { return pop_in(nullptr); }
void end_range(nvtxRangeId_t id) { program_ranges().end(id); }
nvtxRangeId_t start_in(const void* /*domain*/, const nvtxEventAttributes_t* event) { return start_range(event); }
void end_in(const void* /*domain*/, nvtxRangeId_t id) { end_range(id); }

// Each library that uses NVTX has tables of its own. The calls that are left out do nothing.
void fill_tables(const NvtxExportTableCallbacks& tables) {
  const auto fill = [&](NvtxCallbackModule module, unsigned id, auto* function) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (tables.GetModuleFunctionTable(module, &table, &size) != 0 && id < size)
      *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  const NvtxCallbackModule plain = NVTX_CB_MODULE_CORE;
  fill(plain, NVTX_CBID_CORE_RangePushA, push_range<char>);
  fill(plain, NVTX_CBID_CORE_RangePushW, push_range<wchar_t>);
  fill(plain, NVTX_CBID_CORE_RangePushEx, push_range<nvtxEventAttributes_t>);
  fill(plain, NVTX_CBID_CORE_RangePop, pop_range);
  fill(plain, NVTX_CBID_CORE_RangeStartA, start_range<char>);
  fill(plain, NVTX_CBID_CORE_RangeStartW, start_range<wchar_t>);
  fill(plain, NVTX_CBID_CORE_RangeStartEx, start_range<nvtxEventAttributes_t>);
  fill(plain, NVTX_CBID_CORE_RangeEnd, end_range);
  const NvtxCallbackModule domains = NVTX_CB_MODULE_CORE2;
  fill(domains, NVTX_CBID_CORE2_DomainCreateA, handle_for<char>);
  fill(domains, NVTX_CBID_CORE2_DomainCreateW, handle_for<wchar_t>);
  fill(domains, NVTX_CBID_CORE2_DomainRegisterStringA, register_text<char>);
  fill(domains, NVTX_CBID_CORE2_DomainRegisterStringW, register_text<wchar_t>);
  fill(domains, NVTX_CBID_CORE2_DomainRangePushEx, push_in<nvtxEventAttributes_t>);
  fill(domains, NVTX_CBID_CORE2_DomainRangePop, pop_in);
  fill(domains, NVTX_CBID_CORE2_DomainRangeStartEx, start_in);
  fill(domains, NVTX_CBID_CORE2_DomainRangeEnd, end_in);
}

}  // namespace

OpenRanges& program_ranges() { return nvtx_state().ranges; }

}  // namespace warpbound

// NVTX calls this in any process whose NVTX_INJECTION64_PATH names this library.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
  const auto* tables = static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS));
  if (tables != nullptr) warpbound::fill_tables(*tables);
  return tables != nullptr ? 1 : 0;
}

#include "analyzer/profiler/interposer/detours.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <utility>

namespace warpbound {
namespace {

// Each copy of a function needs a trampoline of its own. These are enough for about ten copies of CUPTI.
constexpr std::size_t kTrampolineCount = 192;

struct Route {
  std::atomic<void (*)()> hook;
  std::atomic<std::uintptr_t> original;
};
std::array<Route, kTrampolineCount> routes{};

using Word = std::uintptr_t;
using AnyFunction = int (*)(Word, Word, Word, Word, Word, Word);

// Six arguments travel in registers, so passing on more than the caller gave does no harm. Clang would check the type.
template <std::size_t Index>
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
int trampoline(Word a, Word b, Word c, Word d, Word e, Word f) {
  routes[Index].hook.load()();
  return reinterpret_cast<AnyFunction>(routes[Index].original.load())(a, b, c, d, e, f);  // NOLINT(*-no-int-to-ptr)
}

constexpr auto kTrampolines = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<AnyFunction, kTrampolineCount>{trampoline<Index>...};
}
(std::make_index_sequence<kTrampolineCount>());

}  // namespace

Detour detour_of(std::uintptr_t function, void (*hook)()) {
  for (std::size_t index = 0; index < kTrampolineCount; ++index) {
    Route& route = routes[index];
    if (route.original == 0) {
      route.hook = hook;
      route.original = function;
    }
    const Detour detour{route.original, reinterpret_cast<std::uintptr_t>(kTrampolines[index])};
    if (function == detour.original || function == detour.trampoline) return detour;
  }
  return {function};
}

#ifdef __x86_64__

namespace {

std::atomic<void (*)(const char*)> dlsym_hook;
std::atomic<std::uintptr_t> original_dlsym;

}  // namespace

extern "C" [[gnu::used, gnu::visibility("hidden")]] std::uintptr_t warpbound_before_dlsym(const char* name) {
  dlsym_hook.load()(name);
  return original_dlsym;
}

// dlsym finds RTLD_NEXT and RTLD_DEFAULT by its return address, so it must be jumped to, which C++ cannot promise.
extern "C" [[gnu::visibility("hidden")]] void* warpbound_dlsym(void* library, const char* name);
asm(R"(
  .pushsection .text.warpbound_dlsym, "ax", @progbits
  .globl warpbound_dlsym
  .hidden warpbound_dlsym
  .type warpbound_dlsym, @function
warpbound_dlsym:
  .cfi_startproc
  endbr64
  sub $24, %rsp
  .cfi_adjust_cfa_offset 24
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  mov %rsi, %rdi
  call warpbound_before_dlsym
  mov (%rsp), %rdi
  mov 8(%rsp), %rsi
  add $24, %rsp
  .cfi_adjust_cfa_offset -24
  jmp *%rax
  .cfi_endproc
  .size warpbound_dlsym, . - warpbound_dlsym
  .popsection
)");

Detour detour_of_dlsym(void (*hook)(const char*)) {
  if (original_dlsym == 0) {  // Later, this library's own dlsym is the trampoline too.
    dlsym_hook = hook;
    original_dlsym = reinterpret_cast<std::uintptr_t>(&dlsym);
  }
  return {original_dlsym, reinterpret_cast<std::uintptr_t>(&warpbound_dlsym)};
}

#else

Detour detour_of_dlsym(void (* /*hook*/)(const char*)) { return {}; }

#endif

}  // namespace warpbound

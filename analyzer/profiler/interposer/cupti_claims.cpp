// A claim is diverted in two places. The symbol table of the library that exports it covers all that the loader binds
// or looks up from now on. The slots that the loader has already filled cover the rest.
#include "analyzer/profiler/interposer/cupti_claims.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <utility>

#include "analyzer/profiler/interposer/detours.hpp"
#include "analyzer/profiler/interposer/loaded_library.hpp"
#include "analyzer/profiler/interposer/memory_patcher.hpp"

namespace warpbound {
namespace {

// The calls that take something of which a process has only one: the subscription, the buffers, the clock of their
// records, or the GPU's counters.
constexpr std::array kClaims{"cuptiSubscribe",
                             "cuptiSubscribe_v2",
                             "cuptiActivityRegisterCallbacks",
                             "cuptiActivityRegisterCallbacks_v2",
                             "cuptiActivityRegisterTimestampCallback",
                             "cuptiActivityEnable",
                             "cuptiActivityEnable_v2",
                             "cuptiActivityEnableAndDump",
                             "cuptiActivityEnableContext",
                             "cuptiProfilerInitialize",
                             "cuptiProfilerBeginSession",
                             "cuptiRangeProfilerEnable",
                             "cuptiPmSamplingEnable",
                             "cuptiPCSamplingEnable",
                             "cuptiSassMetricsSetConfig",
                             "cuptiSassMetricsEnable",
                             "cuptiEventGroupEnable",
                             "cuptiEventGroupSetEnable",
                             "cuptiFinalize"};

// The loader counts the libraries that it has ever added.
using LoadCount = unsigned long long;

std::atomic<void (*)()> step_aside_hook;
std::atomic<LoadCount> loads_covered;
// This is held while the loader's list is, so that fork() can wait. A child would otherwise inherit the list's lock
// with no thread to release it.
std::mutex listing_libraries;

// A library that is loaded and searched at once would be quicker than the next watch.
void cover_before_lookup(const char* name) {
  if (std::strncmp(name, "cupti", std::strlen("cupti")) != 0) return;
  const int error = errno;
  watch_new_libraries();
  errno = error;
}

// Calls action(loads) while no library can be added or removed.
template <class Action>
void with_libraries_held(Action action) {
  const std::lock_guard lock(listing_libraries);
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t /*size*/, void* data) {
        (*static_cast<Action*>(data))(first->dlpi_adds);
        return 1;
      },
      &action);
}

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        static_cast<std::vector<LoadedLibrary>*>(data)->emplace_back(*library);
        return 0;
      },
      &libraries);
  return libraries;
}

struct UndivertedExport {
  const Elf64_Sym* symbol;
  std::uintptr_t base;
  Detour detour;
  bool is_claim;
};

// Libraries are known by what they export, since packages rename CUPTI or link it into their own.
std::vector<UndivertedExport> undiverted_exports(const std::vector<LoadedLibrary>& libraries) {
  const Detour lookup = detour_of_dlsym(cover_before_lookup);
  std::vector<UndivertedExport> found;
  for (const LoadedLibrary& library : libraries) {
    const auto add = [&](const Elf64_Sym* symbol, Detour detour, bool is_claim) {
      if (detour.trampoline != 0 && library.base() + symbol->st_value == detour.original)
        found.push_back({symbol, library.base(), detour, is_claim});
    };
    for (const Elf64_Sym* symbol : library.exports("dlsym")) add(symbol, lookup, false);
    for (const char* claim : kClaims) {
      for (const Elf64_Sym* symbol : library.exports(claim))
        add(symbol, detour_of(library.base() + symbol->st_value, step_aside_hook), true);
    }
  }
  return found;
}

// Returns true if a claim has been made already.
bool divert_claims(const std::vector<LoadedLibrary>& libraries) {
  const std::vector<UndivertedExport> exports = undiverted_exports(libraries);
  if (exports.empty()) return false;
  const MemoryPatcher patcher;
  for (const auto& [symbol, base, detour, is_claim] : exports)
    patcher.replace(&symbol->st_value, detour.original - base, detour.trampoline - base);

  bool was_claimed = false;
  for (const LoadedLibrary& library : libraries) {
    for (const LoadedLibrary::Slot slot : library.slots()) {
      const std::uintptr_t target = __atomic_load_n(slot.word, __ATOMIC_RELAXED);
      const auto bound = std::find_if(exports.begin(), exports.end(),
                                      [&](const UndivertedExport& each) { return each.detour.original == target; });
      if (bound == exports.end()) continue;
      was_claimed = was_claimed || (bound->is_claim && slot.is_imported_call && library.binds_lazily());
      patcher.replace(slot.word, target, bound->detour.trampoline);
    }
  }
  return was_claimed;
}

// A library is listed before it is relocated, and until then its pages are the loader's to write and to protect.
// dladdr() takes the lock that dlopen() holds throughout.
void wait_for_loader() {
  Dl_info ignored;
  dladdr(nullptr, &ignored);
}

}  // namespace

void yield_cupti_to_program(void (*step_aside)()) {
  const auto unlock = [] { listing_libraries.unlock(); };
  if (pthread_atfork([] { listing_libraries.lock(); }, unlock, unlock) != 0) return;
  step_aside_hook = step_aside;
  watch_new_libraries();
}

void watch_new_libraries() {
  if (step_aside_hook == nullptr) return;
  LoadCount loads = 0;
  with_libraries_held([&](LoadCount now) { loads = now; });
  bool was_claimed = false;
  while (loads_covered < loads) {
    wait_for_loader();
    with_libraries_held([&](LoadCount now) {
      if (std::exchange(loads, now) != now || loads_covered == now) return;
      try {
        was_claimed = divert_claims(loaded_libraries());
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the program goes on as it would without us
      }
      loads_covered = now;
    });
  }
  if (was_claimed) step_aside_hook.load()();
}

}  // namespace warpbound

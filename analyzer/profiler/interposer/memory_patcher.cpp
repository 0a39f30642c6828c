#include "analyzer/profiler/interposer/memory_patcher.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <memory>

namespace warpbound {

// The kernel is asked, and not the libraries' headers, since the program may have changed a protection.
MemoryPatcher::MemoryPatcher() {
  const std::unique_ptr<FILE, int (*)(FILE*)> maps(std::fopen("/proc/self/maps", "re"), std::fclose);
  if (!maps) return;
  Mapping mapping{};
  std::array<char, 5> rights{};
  while (std::fscanf(maps.get(), "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &mapping.begin, &mapping.end, rights.data()) ==
         3) {
    mapping.protection = PROT_READ | (rights[1] == 'w' ? PROT_WRITE : 0) | (rights[2] == 'x' ? PROT_EXEC : 0);
    if (rights[0] == 'r' && rights[3] == 'p') mappings_.push_back(mapping);  // A shared page would change its file.
  }
}

void MemoryPatcher::replace(const std::uintptr_t* word, std::uintptr_t expected, std::uintptr_t value) const {
  const auto address = reinterpret_cast<std::uintptr_t>(word);
  const auto mapping = std::find_if(mappings_.begin(), mappings_.end(),
                                    [&](const Mapping& each) { return each.begin <= address && address < each.end; });
  if (mapping == mappings_.end()) return;
  auto* target = const_cast<std::uintptr_t*>(word);
  const auto page_bytes = static_cast<std::uintptr_t>(getpagesize());
  void* page = reinterpret_cast<char*>(target) - address % page_bytes;
  const bool is_protected = (mapping->protection & PROT_WRITE) == 0;
  // Code may share the page, and other threads may be running it.
  if (is_protected && mprotect(page, page_bytes, mapping->protection | PROT_WRITE) != 0) return;
  __atomic_compare_exchange_n(target, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (is_protected) mprotect(page, page_bytes, mapping->protection);
}

}  // namespace warpbound

#include "analyzer/simulator/tracking/unset_memory.hpp"

#include "analyzer/simulator/code/address_map.hpp"

namespace warpbound::sim {

void UnsetMemory::load(const GlobalMemory& memory, int thread, Bits address, std::size_t bytes) {
  const Space space = space_at(address);
  const bool has_initial = space == Space::global || space == Space::constant;
  const Unset initial = has_initial ? memory.unset_at(address + bytes - 1) : 0;
  if (current != 0 || (initial == 0 && !is_in_use)) return;
  const Pages& pages = space == Space::global ? global_ : own_;
  const Bits start = owned_address(address, thread);
  auto page = pages.end();
  for (Bits at = start; at < start + bytes && current == 0; ++at) {
    if (at == start || at % kPageBytes == 0) page = pages.find(at / kPageBytes);
    const std::uint8_t stored = page == pages.end() ? 0 : page->second[at % kPageBytes];
    current = stored == 0 ? initial : static_cast<Unset>(stored - 1);
  }
  is_in_use |= current != 0;
}

void UnsetMemory::store(const GlobalMemory& memory, int thread, Bits address, std::size_t bytes) {
  const bool is_global = space_at(address) == Space::global;
  if (!is_in_use && (!is_global || memory.unset_at(address + bytes - 1) == 0)) return;
  Pages& pages = is_global ? global_ : own_;
  const Bits start = owned_address(address, thread);
  std::uint8_t* page = nullptr;
  for (Bits at = start; at < start + bytes; ++at) {
    if (page == nullptr || at % kPageBytes == 0) page = pages[at / kPageBytes].data();
    page[at % kPageBytes] = current + 1;
  }
}

}  // namespace warpbound::sim

#pragma once

#include <sys/mman.h>

#include <cstdint>

namespace warpbound {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Asks for huge pages for large memory that is about to be filled, so that a fault maps 2 MiB instead of 4 KiB. The
// kernel may ignore it.
inline void prefer_huge_pages(void* start, std::size_t size) {
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % kHugePageBytes;
  if (size < skipped + kHugePageBytes) return;
  madvise(static_cast<char*>(start) + skipped, (size - skipped) / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace warpbound

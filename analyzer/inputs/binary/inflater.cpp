#include "analyzer/inputs/binary/inflater.hpp"

#include <lz4.h>
#include <sys/mman.h>
#include <zstd.h>

#include "models/base/number_text.hpp"
#include "support/environment.hpp"
#include "support/huge_pages.hpp"

namespace warpbound {

Inflater::Inflater() : zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!zstd_) throw std::bad_alloc();
}

Inflater::~Inflater() {
  if (buffer_ != nullptr) munmap(buffer_, capacity_);
}

// Mapped pages cost nothing until they are written, so a false size in a header takes no memory.
void Inflater::make_room(std::size_t size) {
  constexpr std::size_t least = 32 * kHugePageBytes;
  if (size < capacity_) return;
  // Under ulimit, untouched pages count too, so no spare room is mapped.
  const std::size_t capacity = has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA) ? size + 1 : std::max(least, 2 * size);
  void* mapped = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  prefer_huge_pages(mapped, capacity);
  if (buffer_ != nullptr) munmap(buffer_, capacity_);
  buffer_ = static_cast<char*>(mapped);
  capacity_ = capacity;
}

ByteView Inflater::inflate(const CubinImage& image) {
  if (image.codec == Codec::none) return image.stored;
  const std::string_view stored = image.stored.bytes();
  const std::uint64_t claimed = image.inflated_size;
  if (std::max<std::uint64_t>(claimed, stored.size()) > kLargestCubinBytes) {
    throw InputError(
        concat("it claims to inflate to ", claimed, " bytes; the limit is ", bytes_text(kLargestCubinBytes)));
  }
  make_room(claimed);
  std::size_t size = 0;
  if (image.codec == Codec::zstd) {
    size = ZSTD_decompressDCtx(zstd_.get(), buffer_, claimed, stored.data(), stored.size());
    if (ZSTD_isError(size) != 0) throw InputError(concat("corrupt zstd data: ", ZSTD_getErrorName(size)));
  } else {
    const int result =
        LZ4_decompress_safe(stored.data(), buffer_, static_cast<int>(stored.size()), static_cast<int>(claimed));
    if (result < 0) throw InputError("corrupt LZ4 data");
    size = result;
  }
  if (size != claimed) throw InputError(concat("corrupt: it inflates to ", size, " bytes, not ", claimed));
  return ByteView(std::string_view(buffer_, size));
}

}  // namespace warpbound

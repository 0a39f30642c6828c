#pragma once

#include <memory>

#include "analyzer/inputs/binary/device_code.hpp"

struct ZSTD_DCtx_s;

namespace warpbound {

// The largest cubin seen has 134 MB.
constexpr std::uint64_t kLargestCubinBytes = std::uint64_t{1} << 30;

// Decompresses cubins one after another into the same memory.
class Inflater {
 public:
  Inflater();
  ~Inflater();
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  // The result is valid until the next call.
  ByteView inflate(const CubinImage& image);

 private:
  void make_room(std::size_t size);

  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  char* buffer_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace warpbound

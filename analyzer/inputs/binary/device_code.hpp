#pragma once

#include <string>
#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"

namespace warpbound {

enum class Codec { none, lz4, zstd };

// One cubin as it lies in a file, perhaps compressed.
struct CubinImage {
  ByteView stored;
  Codec codec = Codec::none;
  std::uint64_t inflated_size = 0;  // as its header claims
  std::string arch;                 // empty outside a fatbin
  std::string member;               // "(scan.o)" in an archive
};

// What a binary holds for the GPU. It points into the binary's bytes.
struct DeviceCode {
  std::vector<CubinImage> cubins;
  std::vector<CubinImage> ptx;  // text, stored as the cubins are
  std::int64_t lto_entries = 0;
  std::vector<CubinImage> lone_ptx;  // one piece from each fatbin that has no cubin
  std::int64_t lto_only_fatbins = 0;
  std::vector<std::string> thin_members;  // the files that a thin archive refers to
};

}  // namespace warpbound

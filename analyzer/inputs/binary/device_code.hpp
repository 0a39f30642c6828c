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
  std::uint64_t inflated_size = 0;  // The size that its header claims.
  std::string arch;                 // Empty outside a fatbin.
  std::string member;               // In an archive, this is the member's name, as in "(scan.o)".
};

// What a binary holds for the GPU. It points into the binary's bytes.
struct DeviceCode {
  std::vector<CubinImage> cubins;
  std::vector<CubinImage> ptx;  // PTX is text, but is stored as the cubins are.
  std::int64_t lto_entries = 0;
  std::vector<CubinImage> lone_ptx;  // One PTX image from each fatbin that has no cubin.
  std::int64_t lto_only_fatbins = 0;
  std::vector<std::string> thin_members;  // The files that a thin archive refers to.
};

}  // namespace warpbound

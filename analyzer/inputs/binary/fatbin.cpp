#include "analyzer/inputs/binary/fatbin.hpp"

namespace warpbound {
namespace {

// A container starts with the magic number, version 1 and a header size of 16.
constexpr std::string_view kContainerStart{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
constexpr std::uint64_t kContainerHeaderBytes = 16;

struct EntryHeader {
  std::uint16_t kind, version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size, unused_20, code_version, capability, name_offset, name_size;
  std::uint64_t flags, unused_48, inflated_size;
};
static_assert(sizeof(EntryHeader) == 64);

enum Kind { kPtx = 1, kCubin = 2, kLtoIr = 8 };
enum Flags { kLz4 = 0x2000, kZstd = 0x8000, kOpaque = 0x10000, kSuffixA = 0x100000, kSuffixF = 0x200000 };

CubinImage image_of(const EntryHeader& entry, ByteView payload) {
  const auto has = [&](Flags flag) { return (entry.flags & flag) != 0; };
  const std::string arch = concat("sm_", entry.capability, has(kSuffixA) ? "a" : has(kSuffixF) ? "f" : "");
  if (!has(kLz4) && !has(kZstd)) return {payload, Codec::none, payload.size(), arch};
  return {payload.slice(0, entry.compressed_size, "a compressed cubin"), has(kZstd) ? Codec::zstd : Codec::lz4,
          entry.inflated_size, arch};
}

// Returns the offset of the container's end.
std::uint64_t read_container(ByteView bytes, std::uint64_t offset, DeviceCode& code) {
  const auto size = bytes.read<std::uint64_t>(offset + kContainerStart.size(), "a fatbin's header");
  const ByteView body = bytes.slice(offset + kContainerHeaderBytes, size, "a fatbin");
  const std::size_t cubins_before = code.cubins.size();
  const std::size_t ptx_before = code.ptx.size();
  const std::int64_t lto_before = code.lto_entries;
  for (std::uint64_t at = 0; at < size;) {
    const auto entry = body.read<EntryHeader>(at, "a fatbin entry's header");
    if (entry.header_size < sizeof entry) {
      throw InputError(concat("corrupt: the fatbin entry at byte ", body.origin() + at, " has a header of ",
                              entry.header_size, " bytes"));
    }
    const ByteView payload = body.slice(at + entry.header_size, entry.padded_size, "a fatbin entry");
    if (entry.kind == kLtoIr || (entry.flags & kOpaque) != 0) {
      ++code.lto_entries;
    } else if (entry.kind == kPtx) {
      code.ptx.push_back(image_of(entry, payload));
    } else if (entry.kind == kCubin) {
      code.cubins.push_back(image_of(entry, payload));
    }
    at += entry.header_size + payload.size();
  }
  if (code.cubins.size() == cubins_before) {
    if (code.ptx.size() > ptx_before) code.lone_ptx.push_back(code.ptx.back());
    if (code.lto_entries > lto_before) ++code.lto_only_fatbins;
  }
  return offset + kContainerHeaderBytes + size;
}

// A program that handles fatbins has their first bytes among its constants, but no entry after them.
bool starts_with_entry(std::string_view bytes) {
  constexpr std::uint16_t entry_version = 0x0101;
  if (bytes.size() < kContainerHeaderBytes + sizeof(EntryHeader)) return false;
  const auto entry = ByteView(bytes).read<EntryHeader>(kContainerHeaderBytes, "");
  return entry.version == entry_version && entry.header_size >= sizeof entry;
}

}  // namespace

bool is_fatbin(std::string_view bytes) { return bytes.starts_with(kContainerStart.substr(0, 4)); }

void read_fatbins(ByteView bytes, DeviceCode& code) {
  const std::string_view all = bytes.bytes();
  for (std::size_t at = all.find_first_not_of('\0'); at != std::string_view::npos;) {
    if (bytes.slice(at, kContainerStart.size(), "a fatbin's header").bytes() != kContainerStart)
      throw InputError(concat("corrupt: a fatbin of version 1 should begin at byte ", bytes.origin() + at));
    at = all.find_first_not_of('\0', read_container(bytes, at, code));
  }
}

void search_for_fatbins(ByteView bytes, DeviceCode& code) {
  const std::string_view all = bytes.bytes();
  for (std::size_t at = all.find(kContainerStart); at != std::string_view::npos;)
    at = all.find(kContainerStart, starts_with_entry(all.substr(at)) ? read_container(bytes, at, code) : at + 1);
}

bool holds_fatbin(std::string_view bytes) {
  for (std::size_t at = bytes.find(kContainerStart); at != std::string_view::npos;
       at = bytes.find(kContainerStart, at + 1)) {
    if (starts_with_entry(bytes.substr(at))) return true;
  }
  return false;
}

}  // namespace warpbound

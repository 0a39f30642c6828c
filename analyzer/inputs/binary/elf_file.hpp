#pragma once

#include <elf.h>

#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"

namespace warpbound {

// Reads the sections of a 64-bit little-endian ELF file, which may be a host's or a cubin.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    Elf64_Shdr header;
  };

  static bool can_read(std::string_view bytes);
  explicit ElfFile(ByteView file);

  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  [[nodiscard]] const Section& at(std::uint64_t index) const;
  [[nodiscard]] const Section* find(std::string_view name) const;

  // These two count the bytes that they return, and refuse a file whose tables point at the same bytes over and over.
  ByteView contents(const Section& section);
  std::string_view name_at(ByteView names, std::uint64_t offset);

 private:
  void count_bytes(ByteView bytes);

  ByteView file_;
  Elf64_Ehdr header_;
  std::vector<Section> sections_;
  std::uint64_t bytes_handed_out_ = 0;
};

}  // namespace warpbound

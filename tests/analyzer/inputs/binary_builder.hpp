#pragma once

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/inputs/binary/device_code.hpp"

// Writes the formats that the readers take, so that their tests need no toolkit and can break any field.
namespace warpbound::builder {

template <class... Values>
std::string raw(const Values&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

struct Section {
  std::string name, contents;
  Elf64_Shdr header{.sh_type = SHT_PROGBITS};
};

// The sections are numbered from 1.
inline std::string elf(std::vector<Section> sections, Elf64_Ehdr header = {.e_machine = EM_X86_64}) {
  sections.insert(sections.begin(), Section{});
  sections.push_back({".shstrtab"});
  for (Section& section : sections) {
    section.header.sh_name = sections.back().contents.size();
    sections.back().contents += section.name + '\0';
  }
  std::string body;
  std::string table;
  for (Section& section : sections) {
    section.header.sh_offset = sizeof header + body.size();
    if (section.header.sh_type != SHT_NOBITS) section.header.sh_size = section.contents.size();
    body += section.contents;
    table += raw(section.header);
  }
  std::memcpy(header.e_ident, ELFMAG "\2\1", SELFMAG + 2);
  header.e_shoff = sizeof header + body.size();
  header.e_shnum = sections.size();
  header.e_shstrndx = sections.size() - 1;
  return raw(header) + body + table;
}

struct Kernel {
  std::string name = "kernel";
  std::uint32_t registers = 32, shared_section_bytes = 0, frame = 0, total_stack = 0, barriers = 0;
  bool has_register_attribute = true;
  bool is_entry = true;
};

struct Target {
  int abi = 8;
  std::uint32_t capability = 80;
  bool linked = true;
};

inline std::string attribute(std::uint8_t id, const std::string& payload) {
  return raw(std::uint8_t{4}, id, static_cast<std::uint16_t>(payload.size())) + payload;
}

inline std::string cubin(const std::vector<Kernel>& kernels, Target target = {}) {
  std::vector<Section> sections{{".strtab", std::string(1, '\0')}, {".symtab", raw(Elf64_Sym{})}, {".nv.info"}};
  sections[1].header.sh_link = 1;
  std::uint32_t symbol = 0;
  for (const Kernel& kernel : kernels) {
    ++symbol;
    sections[1].contents += raw(Elf64_Sym{.st_name = static_cast<Elf64_Word>(sections[0].contents.size()),
                                          .st_info = STT_FUNC,
                                          .st_other = static_cast<unsigned char>(kernel.is_entry ? 0x10 : 0),
                                          .st_shndx = static_cast<Elf64_Section>(sections.size() + 1)});
    sections[0].contents += kernel.name + '\0';
    if (kernel.has_register_attribute) sections[2].contents += attribute(0x2f, raw(symbol, kernel.registers));
    sections[2].contents +=
        attribute(0x12, raw(symbol, kernel.total_stack)) + attribute(0x11, raw(symbol, kernel.frame));
    // Beside the attribute, the section's own count is a stale one.
    const std::uint32_t in_section = kernel.has_register_attribute ? 7 : kernel.registers;
    sections.push_back({".text." + kernel.name,
                        "",
                        {.sh_flags = target.abi == 7 ? kernel.barriers << 20 : 0, .sh_info = in_section << 24}});
    sections.push_back(
        {".nv.shared." + kernel.name, "", {.sh_type = SHT_NOBITS, .sh_size = kernel.shared_section_bytes}});
    sections.push_back({".nv.info." + kernel.name, target.abi == 8 ? raw(0x4c02 | kernel.barriers << 16) : ""});
  }
  Elf64_Ehdr header{.e_type = static_cast<Elf64_Half>(target.linked ? ET_EXEC : ET_REL),
                    .e_machine = EM_CUDA,
                    .e_flags = target.capability << (target.abi == 8 ? 8 : 0)};
  header.e_ident[EI_OSABI] = target.abi == 8 ? 0x41 : 0x33;
  return elf(sections, header);
}

struct Entry {
  std::string payload;
  Codec codec = Codec::none;
  std::uint32_t capability = 80;
  std::uint16_t kind = 2;
  std::uint64_t flags = 0;
  std::uint64_t claimed_size = 0;  // 0: the true one
};

inline std::string compressed(const std::string& bytes, Codec codec) {
  if (codec == Codec::none) return bytes;
  std::string packed(bytes.size() * 2 + 100, '\0');
  packed.resize(codec == Codec::zstd ? ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1)
                                     : LZ4_compress_default(bytes.data(), packed.data(), bytes.size(), packed.size()));
  return packed;
}

inline std::string fatbin(const std::vector<Entry>& entries) {
  std::string body;
  for (const Entry& entry : entries) {
    std::string stored = compressed(entry.payload, entry.codec);
    const std::uint32_t exact = stored.size();
    stored.resize((stored.size() + 7) / 8 * 8);
    const std::uint64_t flags = entry.flags | (entry.codec == Codec::zstd  ? 0x8000
                                               : entry.codec == Codec::lz4 ? 0x2000
                                                                           : 0);
    body += raw(entry.kind, std::uint16_t{0x0101}, 64, stored.size(), exact, 0, 0, entry.capability, 0, 0, flags, 0, 0,
                entry.claimed_size != 0 ? entry.claimed_size : entry.payload.size()) +
            stored;
  }
  return raw(0xBA55ED50, 0x00100001, body.size()) + body;
}

// Names as they stand in the headers: "a.o/".
inline std::string archive(const std::vector<std::pair<std::string, std::string>>& members) {
  std::string bytes = "!<arch>\n";
  for (const auto& [name, contents] : members) {
    const std::string size = std::to_string(contents.size());
    bytes += concat(name, std::string(48 - name.size(), ' '), size, std::string(10 - size.size(), ' '), "`\n", contents,
                    contents.size() % 2 == 0 ? "" : "\n");
  }
  return bytes;
}

}  // namespace warpbound::builder

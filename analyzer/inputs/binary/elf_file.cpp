#include "analyzer/inputs/binary/elf_file.hpp"

namespace warpbound {
namespace {

// Sections do not overlap, and a name is shared by a handful of sections and symbols at most.
constexpr std::uint64_t kMostUsesOfAByte = 16;

}  // namespace

bool ElfFile::can_read(std::string_view bytes) { return bytes.starts_with(ELFMAG "\2\1"); }

ElfFile::ElfFile(ByteView file) : file_(file), header_(file.read<Elf64_Ehdr>(0, "the ELF header")) {
  if (header_.e_shoff == 0) return;
  // Numbers too large for the header stand in the first section.
  const auto first = file.read<Elf64_Shdr>(header_.e_shoff, "the section table");
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size & 0xffffffff;
  const ByteView table = file.slice(header_.e_shoff, count * sizeof(Elf64_Shdr), "the section table");
  sections_.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index)
    sections_.push_back({.header = table.read<Elf64_Shdr>(index * sizeof(Elf64_Shdr), "a section's header")});
  const ByteView names = contents(at(header_.e_shstrndx == SHN_XINDEX ? first.sh_link : header_.e_shstrndx));
  for (Section& section : sections_) section.name = name_at(names, section.header.sh_name);
}

const ElfFile::Section& ElfFile::at(std::uint64_t index) const {
  if (index >= sections_.size()) {
    throw InputError(
        concat("corrupt: the section table at byte ", file_.origin() + header_.e_shoff, " has no section ", index));
  }
  return sections_[index];
}

const ElfFile::Section* ElfFile::find(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

ByteView ElfFile::contents(const Section& section) {
  const ByteView bytes = file_.slice(section.header.sh_offset, section.header.sh_size, "a section");
  count_bytes(bytes);
  return bytes;
}

std::string_view ElfFile::name_at(ByteView names, std::uint64_t offset) {
  const std::string_view name = names.text_at(offset, "a name");
  count_bytes(ByteView(name, names.origin() + offset));
  return name;
}

void ElfFile::count_bytes(ByteView bytes) {
  bytes_handed_out_ += bytes.size();
  if (bytes_handed_out_ > kMostUsesOfAByte * file_.size())
    throw InputError(concat("corrupt: sections or names overlap at byte ", bytes.origin()));
}

}  // namespace warpbound

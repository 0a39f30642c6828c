#include "analyzer/inputs/binary/binary.hpp"

#include "analyzer/inputs/binary/archive.hpp"
#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/elf_file.hpp"
#include "analyzer/inputs/binary/fatbin.hpp"

namespace warpbound {
namespace {

void read_host_file(ByteView file, DeviceCode& code) {
  constexpr std::string_view linked = ".nv_fatbin";
  constexpr std::string_view unlinked = "__nv_relfatbin";
  ElfFile elf(file);
  if (elf.sections().empty()) search_for_fatbins(file, code);
  const bool has_linked = elf.find(linked) != nullptr;
  for (const ElfFile::Section& section : elf.sections()) {
    const bool holds_data = section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & SHF_EXECINSTR) == 0;
    if (!holds_data || section.name.starts_with(".debug") || (section.name == unlinked && has_linked)) continue;
    const bool only_fatbins = section.name == linked || section.name == unlinked;
    with_context(concat("section ", section.name),
                 [&] { (only_fatbins ? read_fatbins : search_for_fatbins)(elf.contents(section), code); });
  }
}

void read_any(ByteView file, int depth, DeviceCode& code);

void read_members(ByteView file, int depth, DeviceCode& code) {
  if (depth >= kDeepestArchive) {
    throw InputError(
        concat("the archive at byte ", file.origin(), " is nested deeper than the limit of ", kDeepestArchive));
  }
  for (const ArchiveMember& member : read_archive(file)) {
    if (!member.contents) {
      code.thin_members.emplace_back(member.name);
      continue;
    }
    const std::size_t first = code.cubins.size();
    with_context(concat("member ", member.name), [&] { read_any(*member.contents, depth + 1, code); });
    for (std::size_t index = first; index < code.cubins.size(); ++index)
      code.cubins[index].member.insert(0, concat("(", member.name, ")"));
  }
}

void read_any(ByteView file, int depth, DeviceCode& code) {
  if (is_cubin(file.bytes())) {
    code.cubins.push_back({.stored = file, .inflated_size = file.size()});
  } else if (is_fatbin(file.bytes())) {
    read_fatbins(file, code);
  } else if (is_archive(file.bytes())) {
    read_members(file, depth, code);
  } else if (ElfFile::can_read(file.bytes())) {
    read_host_file(file, code);
  } else {
    search_for_fatbins(file, code);
  }
}

}  // namespace

bool is_binary(std::string_view bytes) { return bytes.starts_with(ELFMAG) || is_fatbin(bytes) || is_archive(bytes); }

DeviceCode find_device_code(ByteView file) {
  DeviceCode code;
  read_any(file, 0, code);
  return code;
}

std::string why_no_kernel(const DeviceCode& code) {
  if (!code.cubins.empty()) return "its device code has no kernel";
  if (code.lto_entries > 0) {
    return concat("it holds only ", !code.ptx.empty() ? "PTX and " : "",
                  "LTO code, which gets its registers at link time: inspect the linked file");
  }
  if (!code.ptx.empty())
    return "it holds only PTX, which gets its registers at run time: build for a real architecture, as with "
           "-arch=sm_90";
  return "it holds no CUDA kernel";
}

}  // namespace warpbound

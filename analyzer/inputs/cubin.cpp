#include "analyzer/inputs/cubin.hpp"

#include <elf.h>

#include <unordered_map>

namespace warpbound {
namespace {

constexpr int kCudaMachine = 190;
constexpr int kAbi8 = 0x41;
constexpr int kEntryPoint = 0x10;
constexpr int kReservedSharedBytes = 1024;

enum Attribute {
  kMaxThreads = 0x05,
  kRequiredThreads = 0x10,
  kOwnFrame = 0x11,
  kTotalStack = 0x12,
  kParameter = 0x17,
  kRegisters = 0x2f,
  kClusterSize = 0x3d,
  kLargeParameter = 0x45,
  kBarriers = 0x4c,
};

class Sections {
 public:
  Sections(ByteView file, const Elf64_Ehdr& header) : file_(file) {
    const ByteView table = file.slice(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), "the section table");
    for (std::uint64_t at = 0; at < table.size(); at += sizeof(Elf64_Shdr))
      headers_.push_back(table.read<Elf64_Shdr>(at, ""));
    const ByteView names = contents(at(header.e_shstrndx));
    for (const Elf64_Shdr& section : headers_) by_name_[names.text_at(section.sh_name, "a section's name")] = &section;
  }

  [[nodiscard]] const Elf64_Shdr& at(std::size_t index) const {
    if (index >= headers_.size()) throw InputError(concat("corrupt: there is no section ", index));
    return headers_[index];
  }
  [[nodiscard]] const Elf64_Shdr* find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }
  [[nodiscard]] ByteView contents(const Elf64_Shdr& section) const {
    return file_.slice(section.sh_offset, section.sh_size, "a section");
  }

  // Calls visit(id, value, payload) for each attribute of the section, if there is such a section.
  template <class Visit>
  void visit_attributes(std::string_view name, Visit visit) const {
    constexpr int has_payload = 4;
    const Elf64_Shdr* section = find(name);
    if (section == nullptr) return;
    const ByteView bytes = contents(*section);
    for (std::uint64_t at = 0; at < bytes.size();) {
      const auto value = bytes.read<std::uint16_t>(at + 2, "an attribute");
      const ByteView payload =
          bytes.slice(at + 4, bytes.read<std::uint8_t>(at, "") == has_payload ? value : 0, "an attribute");
      visit(bytes.read<std::uint8_t>(at + 1, ""), value, payload);
      at += 4 + payload.size();
    }
  }

 private:
  ByteView file_;
  std::vector<Elf64_Shdr> headers_;
  std::unordered_map<std::string_view, const Elf64_Shdr*> by_name_;
};

std::uint32_t word(ByteView payload, std::uint64_t index) {
  return payload.read<std::uint32_t>(4 * index, "an attribute's value");
}

Dim3 dimensions(ByteView payload) {
  return {word(payload, 0) & 0xffff, word(payload, 1) & 0xffff, word(payload, 2) & 0xffff};
}

void read_kernel_attributes(const Sections& sections, CompiledKernel& kernel) {
  sections.visit_attributes(".nv.info." + kernel.symbol, [&](int id, int value, ByteView payload) {
    if (id == kBarriers) kernel.resources.barriers = value & 0xff;
    if (id == kMaxThreads)
      kernel.resources.max_threads = static_cast<int>(std::min<std::int64_t>(volume(dimensions(payload)), 1 << 20));
    if (id == kRequiredThreads) kernel.required_block = dimensions(payload);
    if (id == kClusterSize) kernel.cluster = dimensions(payload);
    if (id == kParameter || id == kLargeParameter) {
      const std::size_t ordinal = word(payload, 1) & 0xffff;
      kernel.parameter_bytes.resize(std::max(kernel.parameter_bytes.size(), ordinal + 1));
      kernel.parameter_bytes[ordinal] =
          static_cast<int>(id == kParameter ? word(payload, 2) >> 18 : word(payload, 2) & 0xffff);
    }
  });
}

}  // namespace

Cubin read_cubin(ByteView file) {
  if (!file.bytes().starts_with(ELFMAG)) throw InputError("it is not a cubin");
  const auto header = file.read<Elf64_Ehdr>(0, "the ELF header");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != kCudaMachine)
    throw InputError("it is not a 64-bit cubin");
  const bool abi8 = header.e_ident[EI_OSABI] == kAbi8;
  const int capability = static_cast<int>((abi8 ? header.e_flags >> 8 : header.e_flags) & 0xff);
  Cubin cubin{.arch = concat("sm_", capability), .linked = header.e_type == ET_EXEC};

  const Sections sections(file, header);
  const Elf64_Shdr* symbol_section = sections.find(".symtab");
  if (symbol_section == nullptr) return cubin;
  const ByteView symbols = sections.contents(*symbol_section);
  const ByteView names = sections.contents(sections.at(symbol_section->sh_link));
  std::unordered_map<std::uint64_t, std::size_t> kernel_of_symbol;
  for (std::uint64_t index = 0; index < symbols.size() / sizeof(Elf64_Sym); ++index) {
    const auto symbol = symbols.read<Elf64_Sym>(index * sizeof(Elf64_Sym), "a symbol");
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & kEntryPoint) == 0 ||
        symbol.st_shndx == SHN_UNDEF)
      continue;
    CompiledKernel kernel{.symbol = std::string(names.text_at(symbol.st_name, "a symbol's name"))};
    const Elf64_Shdr& code = sections.at(symbol.st_shndx);
    if (code.sh_info >> 24 != 0) kernel.resources.registers = code.sh_info >> 24;
    kernel.resources.barriers = abi8 ? 0 : code.sh_flags >> 20 & 0x1f;
    const Elf64_Shdr* shared = sections.find(".nv.shared." + kernel.symbol);
    const std::int64_t shared_bytes = shared != nullptr ? static_cast<std::int64_t>(shared->sh_size & 0xffffffff) : 0;
    const bool includes_reserve = capability >= 90 && cubin.linked && shared_bytes >= kReservedSharedBytes;
    kernel.resources.static_shared_bytes = shared_bytes - (includes_reserve ? kReservedSharedBytes : 0);
    read_kernel_attributes(sections, kernel);
    kernel_of_symbol[index] = cubin.kernels.size();
    cubin.kernels.push_back(std::move(kernel));
  }
  sections.visit_attributes(".nv.info", [&](int id, int /*value*/, ByteView payload) {
    if (id != kRegisters && id != kOwnFrame && id != kTotalStack) return;
    const auto found = kernel_of_symbol.find(word(payload, 0));
    if (found == kernel_of_symbol.end()) return;
    Resources& resources = cubin.kernels[found->second].resources;
    const std::uint32_t amount = word(payload, 1);
    if (id == kRegisters) resources.registers = amount & 0xffff;
    if (id != kRegisters && amount != 0xffffffff)
      resources.stack_bytes = std::max<std::int64_t>(resources.stack_bytes.value_or(0), amount);
  });
  return cubin;
}

}  // namespace warpbound

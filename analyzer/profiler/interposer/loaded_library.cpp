#include "analyzer/profiler/interposer/loaded_library.hpp"

#include <algorithm>

namespace warpbound {
namespace {

template <class Value>
const Value* at(std::uintptr_t address) {
  return reinterpret_cast<const Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The relocations of x86-64 and AArch64 have no number in common.
bool is_call(const Elf64_Rela& relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
  return type == R_X86_64_JUMP_SLOT || type == R_AARCH64_JUMP_SLOT;
}

bool is_pointer(const Elf64_Rela& relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
  return type == R_X86_64_GLOB_DAT || type == R_X86_64_64 || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
}

Elf64_Xword value_of(const Elf64_Dyn* entry, Elf64_Sxword tag) {
  for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

}  // namespace

LoadedLibrary::LoadedLibrary(const dl_phdr_info& info)
    : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  const Elf64_Dyn* entries = nullptr;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) entries = at<Elf64_Dyn>(base_ + segment.p_vaddr);
  }
  // The loader makes these addresses absolute, except in a read-only table such as the vDSO's.
  const auto address_of = [&](Elf64_Sxword tag) -> std::uintptr_t {
    const std::uintptr_t value = value_of(entries, tag);
    if (value == 0 || holds(value)) return value;
    return holds(base_ + value) ? base_ + value : 0;
  };
  const auto relocations = [&](Elf64_Sxword table, Elf64_Sxword bytes) {
    const std::uintptr_t first = address_of(table);
    return std::span(at<Elf64_Rela>(first), first != 0 ? value_of(entries, bytes) / sizeof(Elf64_Rela) : 0);
  };

  symbols_ = at<Elf64_Sym>(address_of(DT_SYMTAB));
  names_ = at<char>(address_of(DT_STRTAB));
  if (symbols_ == nullptr || names_ == nullptr) return;
  gnu_hash_ = at<std::uint32_t>(address_of(DT_GNU_HASH));
  classic_hash_ = at<std::uint32_t>(address_of(DT_HASH));
  call_relocations_ = relocations(DT_JMPREL, DT_PLTRELSZ);
  const auto all = relocations(DT_RELA, DT_RELASZ);
  data_relocations_ = all.subspan(std::min<std::size_t>(value_of(entries, DT_RELACOUNT), all.size()));  // of no symbol
}

std::vector<const Elf64_Sym*> LoadedLibrary::exports(std::string_view name) const {
  std::vector<const Elf64_Sym*> found;
  for (const Elf64_Sym& symbol : symbols_hashed_like(name)) {
    if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && names_ + symbol.st_name == name)
      found.push_back(&symbol);
  }
  return found;
}

std::vector<LoadedLibrary::Slot> LoadedLibrary::slots() const {
  std::vector<Slot> found;
  for (const auto table : {call_relocations_, data_relocations_}) {
    for (const Elf64_Rela& relocation : table) {
      if (!(is_call(relocation) || is_pointer(relocation)) || relocation.r_offset % sizeof(void*) != 0) continue;
      found.push_back({at<std::uintptr_t>(base_ + relocation.r_offset),
                       is_call(relocation) && symbols_[ELF64_R_SYM(relocation.r_info)].st_shndx == SHN_UNDEF});
    }
  }
  return found;
}

bool LoadedLibrary::binds_lazily() const {
  // An unbound call leads back to a stub in the library itself.
  const std::vector<Slot> all = slots();
  return std::any_of(all.begin(), all.end(), [&](Slot slot) { return slot.is_imported_call && holds(*slot.word); });
}

bool LoadedLibrary::holds(std::uintptr_t address) const {
  return std::any_of(segments_.begin(), segments_.end(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && address - base_ - segment.p_vaddr < segment.p_memsz;
  });
}

std::span<const Elf64_Sym> LoadedLibrary::symbols_hashed_like(std::string_view name) const {
  if (gnu_hash_ == nullptr) return {symbols_, classic_hash_ != nullptr ? classic_hash_[1] : 0};  // all of them
  const std::uint32_t bucket_count = gnu_hash_[0];
  const std::uint32_t first_hashed = gnu_hash_[1];
  const std::size_t filter_words = gnu_hash_[2];
  if (bucket_count == 0) return {};
  const std::uint32_t* buckets = gnu_hash_ + 4 + 2 * filter_words;
  const std::uint32_t* hashes = buckets + bucket_count;

  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  const std::uint32_t first = buckets[hash % bucket_count];
  if (first == 0) return {};
  std::uint32_t last = first;
  while ((hashes[last - first_hashed] & 1) == 0) ++last;  // An odd hash ends its bucket.
  return {symbols_ + first, last - first + 1};
}

}  // namespace warpbound

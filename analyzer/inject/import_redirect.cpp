#include "analyzer/inject/import_redirect.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <span>

namespace warpbound {
namespace {

struct Redirect {
  const char* name;
  void* replacement;
};

template <class Value>
Value* at(Elf64_Addr address) {
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void overwrite(Elf64_Addr slot, void* value, bool is_protected) {
  const auto page_bytes = static_cast<Elf64_Addr>(getpagesize());
  void* page = at<void>(slot / page_bytes * page_bytes);
  if (is_protected && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0) return;
  *at<void*>(slot) = value;
  if (is_protected) mprotect(page, page_bytes, PROT_READ);
}

int redirect_in(dl_phdr_info* library, std::size_t /*size*/, void* data) {
  const auto& redirect = *static_cast<const Redirect*>(data);
  const Elf64_Addr base = library->dlpi_addr;
  const Elf64_Dyn* entry = nullptr;
  Elf64_Addr protected_begin = 0;
  Elf64_Addr protected_end = 0;
  for (const Elf64_Phdr& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type == PT_DYNAMIC) entry = at<const Elf64_Dyn>(base + segment.p_vaddr);
    if (segment.p_type != PT_GNU_RELRO) continue;
    protected_begin = base + segment.p_vaddr;
    protected_end = (protected_begin + segment.p_memsz) / getpagesize() * getpagesize();  // as the loader rounds it
  }

  const Elf64_Sym* symbols = nullptr;
  const char* names = nullptr;
  const Elf64_Rela* calls = nullptr;
  std::size_t call_bytes = 0;
  for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    // The loader makes these addresses absolute, except in a read-only table such as the vDSO's.
    const Elf64_Addr address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
    if (entry->d_tag == DT_SYMTAB) symbols = at<const Elf64_Sym>(address);
    if (entry->d_tag == DT_STRTAB) names = at<const char>(address);
    if (entry->d_tag == DT_JMPREL) calls = at<const Elf64_Rela>(address);
    if (entry->d_tag == DT_PLTRELSZ) call_bytes = entry->d_un.d_val;
  }
  if (symbols == nullptr || names == nullptr || calls == nullptr) return 0;
  for (const Elf64_Rela& call : std::span(calls, call_bytes / sizeof(Elf64_Rela))) {
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(call.r_info)];
    if (symbol.st_shndx != SHN_UNDEF || std::strcmp(names + symbol.st_name, redirect.name) != 0) continue;
    const Elf64_Addr slot = base + call.r_offset;
    overwrite(slot, redirect.replacement, slot >= protected_begin && slot < protected_end);
  }
  return 0;
}

}  // namespace

void redirect_imports(const char* name, void* replacement) {
  Redirect redirect{name, replacement};
  dl_iterate_phdr(redirect_in, &redirect);
}

}  // namespace warpbound

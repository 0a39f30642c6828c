#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace warpbound {

// The loader's tables of one library, or of the program, where they lie in this process.
class LoadedLibrary {
 public:
  // A word that the loader has filled, or will fill, with the address of a symbol.
  struct Slot {
    const std::uintptr_t* word;
    bool is_imported_call;  // Only this kind may be left unbound until it is used.
  };

  explicit LoadedLibrary(const dl_phdr_info& info);

  [[nodiscard]] std::uintptr_t base() const { return base_; }

  // Returns every version of the function that the library exports under this name.
  [[nodiscard]] std::vector<const Elf64_Sym*> exports(std::string_view name) const;

  [[nodiscard]] std::vector<Slot> slots() const;

  // Returns true if the loader binds each call at its first use. A call that is bound has then been made.
  [[nodiscard]] bool binds_lazily() const;

 private:
  [[nodiscard]] bool holds(std::uintptr_t address) const;
  [[nodiscard]] std::span<const Elf64_Sym> symbols_hashed_like(std::string_view name) const;

  std::uintptr_t base_;
  std::span<const Elf64_Phdr> segments_;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* classic_hash_ = nullptr;
  std::span<const Elf64_Rela> call_relocations_;
  std::span<const Elf64_Rela> data_relocations_;
};

}  // namespace warpbound

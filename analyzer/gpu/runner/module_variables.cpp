#include "analyzer/gpu/runner/module_variables.hpp"

#include "analyzer/inputs/binary/elf_file.hpp"

namespace warpbound {

std::optional<ModuleVariable> find_variable(CUmodule module, const std::string& name) {
  ModuleVariable variable;
  const CUresult result =
      WARPBOUND_CUDA_RESULT(cuModuleGetGlobal, &variable.address, &variable.bytes, module, name.c_str());
  if (result == CUDA_ERROR_NOT_FOUND) return std::nullopt;
  check_cuda(result, "cuModuleGetGlobal");
  return variable;
}

std::vector<ModuleVariable> writable_variables(CUmodule module, std::string_view cubin) {
  ElfFile elf{ByteView(cubin)};
  const ElfFile::Section* table = elf.find(".symtab");
  if (table == nullptr) return {};
  const ByteView symbols = elf.contents(*table);
  const ByteView names = elf.contents(elf.at(table->header.sh_link));
  std::vector<ModuleVariable> variables;
  for (std::uint64_t at = 0; at + sizeof(Elf64_Sym) <= symbols.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = symbols.read<Elf64_Sym>(at, "a symbol");
    if (symbol.st_size == 0 || symbol.st_shndx >= elf.sections().size() ||
        !elf.at(symbol.st_shndx).name.starts_with(".nv.global"))
      continue;
    if (const auto variable = find_variable(module, std::string(elf.name_at(names, symbol.st_name))))
      variables.push_back(*variable);
  }
  return variables;
}

}  // namespace warpbound

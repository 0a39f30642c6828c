#pragma once

#include <unordered_map>

#include "analyzer/compiler/inventory/inventory.hpp"
#include "support/kernel_filter.hpp"

// Which kernels of an inventory get an entry in the report.
namespace warpbound {

struct ChosenKernel {
  const KernelGroup* group;
  const CompiledKernel* kernel;
  std::int64_t alike = 1;  // the kernels that it stands for
};

std::vector<ChosenKernel> choose_kernels(const Inventory& inventory, const std::optional<KernelFilter>& filter);

// Keeps the first of the kernels of one file and architecture that differ only in their names.
std::vector<ChosenKernel> fold_alike(const std::vector<ChosenKernel>& kernels);

// By symbol. A library has each kernel once per architecture, and demangling is slow.
using DemangledNames = std::unordered_map<std::string_view, std::string>;
DemangledNames demangle_all(const std::vector<ChosenKernel>& kernels);

}  // namespace warpbound

#include "reports/html/kernel_titles.hpp"

#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "reports/labels.hpp"

namespace warpbound {

std::vector<KernelRow> titled_rows(const std::vector<const KernelReport*>& kernels, const ProgramSummary* program) {
  if (program != nullptr) return kernel_rows(*program, kernels, kWidestLabel);
  std::vector<KernelRow> rows;
  for (const KernelReport* kernel : kernels) {
    // Gates and exports number namesakes as their keys do.
    const int number = key_number(*kernel);
    const std::string variant = concat(parameters_label(kernel->observation), number > 1 ? concat(" #", number) : "");
    rows.push_back({.kernel = kernel,
                    .name = kernel_label(kernel->observation, kWidestLabel),
                    .variant = std::string(trim(variant))});
  }
  return rows;
}

}  // namespace warpbound

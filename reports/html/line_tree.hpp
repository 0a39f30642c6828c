#pragma once

#include <functional>

#include "models/data/report.hpp"
#include "support/json_text.hpp"

namespace warpbound {

// The program's GPU time by line, module, operator and kernel. `index_of` gives a kernel's place on the page.
Json line_tree(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
               const std::function<std::ptrdiff_t(const KernelReport*)>& index_of);

}  // namespace warpbound

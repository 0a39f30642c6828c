#include "reports/text/text_report.hpp"

namespace warpbound {

void write_inspection(Page& page, const Report& /*report*/, const std::vector<const KernelReport*>& kernels,
                      bool /*verbose*/) {
  write_kernel_table(page, kernels);
}

}  // namespace warpbound

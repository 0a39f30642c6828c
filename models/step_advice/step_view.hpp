#pragma once

#include <map>

#include "models/data/report.hpp"
#include "models/queueing/ceilings.hpp"

namespace warpbound {

// Indices of a step's operations, in order.
using Operations = std::vector<int>;

double elements_of(const Tensor& tensor);
// Returns "addmm" for aten::addmm, and nothing for work of no operator.
std::string_view short_name_of(const StepOperation& operation);
// Returns the floating-point operations of a matrix product or a convolution.
std::optional<double> product_flops(const StepOperation& operation);
bool is_backward(const StepOperation& operation);

// A step with its kernels, its GPU, and the flow of data between its operations.
class StepView {
 public:
  StepView(const Step& step, const std::vector<const KernelReport*>& kernels, const DeviceProfile* device);

  [[nodiscard]] int size() const { return static_cast<int>(step.operations.size()); }
  const StepOperation& operator[](int index) const { return step.operations[index]; }
  [[nodiscard]] const KernelReport* kernel_of(const StepWork& work) const;
  [[nodiscard]] bool has_kernel(int index, std::initializer_list<std::string_view> marks) const;

  // Returns the operation that last wrote what this one reads at that place among its reads.
  [[nodiscard]] std::optional<int> producer(int index, std::size_t read) const { return producers_[index][read]; }
  [[nodiscard]] const Operations& consumers(int index) const { return consumers_[index]; }

  // Returns true for elementwise work, reductions and copies, which a compiler can fuse.
  [[nodiscard]] bool is_light(int index) const { return is_light_[index]; }
  // Adds the operations of the same outermost operators, and of their backward passes.
  [[nodiscard]] Operations with_relatives(const Operations& operations) const;

  [[nodiscard]] double time_us(const Operations& operations) const;
  [[nodiscard]] double stalls_us() const;
  [[nodiscard]] std::int64_t launches(const Operations& operations) const;
  // A gather reads only as much of its table as it writes.
  [[nodiscard]] double read_bytes(int index, std::size_t read) const;
  [[nodiscard]] double bytes(int index) const;

  // These two are at the GPU's ceilings, and need a device. FP32 may use the tensor cores as TF32.
  [[nodiscard]] double dram_us(double bytes) const;
  [[nodiscard]] std::optional<double> arithmetic_us(double flops, std::string_view type, bool on_tensor_cores) const;

  const Step& step;
  const DeviceProfile* const device;

 private:
  [[nodiscard]] bool has_only_light_work(int index) const;

  Ceilings ceilings_;
  std::map<int, const KernelReport*> kernels_;  // by row
  std::vector<std::vector<std::optional<int>>> producers_;
  std::vector<Operations> consumers_;
  std::vector<bool> is_light_;
};

}  // namespace warpbound

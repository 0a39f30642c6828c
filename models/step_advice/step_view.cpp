#include "models/step_advice/step_view.hpp"

#include <algorithm>
#include <set>

#include "models/base/lists.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(text, mark); });
}

double last_size(const Tensor& tensor) { return tensor.shape.empty() ? 1 : static_cast<double>(tensor.shape.back()); }

// Each output of a convolution takes one filter.
double filter_elements(const Tensor& weight) {
  return weight.shape.empty() ? 0
                              : elements_of(weight) / static_cast<double>(std::max<std::int64_t>(1, weight.shape[0]));
}

}  // namespace

double elements_of(const Tensor& tensor) {
  double elements = 1;
  for (const std::int64_t size : tensor.shape) elements *= static_cast<double>(size);
  return elements;
}

std::string_view short_name_of(const StepOperation& operation) {
  return operation.name ? split(*operation.name, ':').back() : std::string_view();
}

std::optional<double> product_flops(const StepOperation& operation) {
  constexpr std::array products{"mm",    "addmm", "addmm_", "bmm", "baddbmm", "baddbmm_", "_addmm_activation",
                                "addmv", "addmv_"};
  const std::string_view name = short_name_of(operation);
  const auto& [reads, writes] = std::tie(operation.reads, operation.writes);
  if (reads.size() < 2 || writes.empty()) return std::nullopt;
  if (std::ranges::find(products, name) != products.end())
    return 2 * elements_of(writes[0]) * last_size(reads[reads.size() - 2]);
  if (name == "cudnn_convolution") return 2 * elements_of(writes[0]) * filter_elements(reads[1]);
  if (name != "convolution_backward" || reads.size() < 3) return std::nullopt;
  const auto gradients = std::ranges::count_if(writes, [](const Tensor& each) { return each.shape.size() > 1; });
  return 2 * elements_of(reads[0]) * filter_elements(reads[2]) * static_cast<double>(gradients);
}

bool is_backward(const StepOperation& operation) { return operation.caller && operation.caller->backward; }

StepView::StepView(const Step& own_step, const std::vector<const KernelReport*>& kernels, const DeviceProfile* gpu)
    : step(own_step),
      device(gpu),
      ceilings_(gpu != nullptr ? ceilings_of(*gpu) : Ceilings{}),
      producers_(step.operations.size()),
      consumers_(step.operations.size()) {
  for (const KernelReport* kernel : kernels) {
    if (kernel->observation.step) kernels_[kernel->observation.step->row] = kernel;
  }
  std::map<std::int64_t, int> writers;
  for (int index = 0; index < size(); ++index) {
    for (const Tensor& read : step.operations[index].reads) {
      const auto writer = writers.find(read.storage);
      producers_[index].push_back(writer != writers.end() ? std::optional(writer->second) : std::nullopt);
      if (writer != writers.end()) add_once(consumers_[writer->second], index);
    }
    for (const Tensor& written : step.operations[index].writes) writers[written.storage] = index;
    is_light_.push_back(has_only_light_work(index));
  }
}

const KernelReport* StepView::kernel_of(const StepWork& work) const {
  const auto found = work.row ? kernels_.find(*work.row) : kernels_.end();
  return found != kernels_.end() ? found->second : nullptr;
}

bool StepView::has_kernel(int index, std::initializer_list<std::string_view> marks) const {
  return std::ranges::any_of(step.operations[index].work, [&](const StepWork& work) {
    const KernelReport* kernel = kernel_of(work);
    return kernel != nullptr && has_any(kernel->observation.name, marks);
  });
}

bool StepView::has_only_light_work(int index) const {
  const StepOperation& operation = step.operations[index];
  if (!operation.name || !operation.caller || operation.caller->is_compiled || operation.writes.empty()) return false;
  if (operation.caller->operator_name == "aten::one_hot") return true;
  // Sorting, scanning and scattering also run in kernels of those names.
  if (has_any(*operation.name,
              {"sort", "index_put", "scatter", "nonzero", "unique", "embedding_dense", "_fused_", "attention"}))
    return false;
  return std::ranges::all_of(operation.work, [&](const StepWork& work) {
    const KernelReport* kernel = kernel_of(work);
    return work.kind == WorkKind::copy ||
           (kernel != nullptr && has_any(kernel->observation.name,
                                         {"elementwise_kernel", "reduce_kernel", "CatArray", "softmax_warp", "SoftMax",
                                          "layer_norm", "nll_loss", "multi_tensor_apply", "lpnorm_cleanup", "dropout",
                                          "gather_kernel", "indexSelect", "triu_tril"}));
  });
}

Operations StepView::with_relatives(const Operations& operations) const {
  std::set<std::int64_t> numbers;
  for (const int index : operations) {
    if (const auto number = step.operations[index].number) numbers.insert(*number);
  }
  Operations all;
  for (int index = 0; index < size(); ++index) {
    if (const auto number = step.operations[index].number; number && numbers.contains(*number)) all.push_back(index);
  }
  return all;
}

double StepView::time_us(const Operations& operations) const {
  double sum_us = 0;
  for (const int index : operations) {
    for (const StepWork& work : step.operations[index].work) sum_us += work.time_us;
  }
  return sum_us;
}

double StepView::stalls_us() const {
  double sum_us = 0;
  for (const StepOperation& operation : step.operations) {
    for (const StepWork& work : operation.work) sum_us += work.stall_us;
  }
  return std::min(sum_us, step.time_us);
}

std::int64_t StepView::launches(const Operations& operations) const {
  std::int64_t count = 0;
  for (const int index : operations)
    count += std::ranges::count(step.operations[index].work, WorkKind::kernel, &StepWork::kind);
  return count;
}

double StepView::read_bytes(int index, std::size_t read) const {
  const StepOperation& operation = step.operations[index];
  const std::string_view name = short_name_of(operation);
  const double bytes = operation.reads[read].bytes;
  // The loss takes one element of each row.
  if (name.starts_with("nll_loss")) return operation.reads[read].shape.size() > 1 ? 0 : bytes;
  const bool gathers = has_any(name, {"index", "gather", "embedding", "take"}) && !operation.writes.empty();
  return gathers ? std::min(bytes, operation.writes[0].bytes) : bytes;
}

double StepView::bytes(int index) const {
  double sum = 0;
  for (std::size_t read = 0; read < step.operations[index].reads.size(); ++read) sum += read_bytes(index, read);
  for (const Tensor& written : step.operations[index].writes) sum += written.bytes;
  return sum;
}

double StepView::dram_us(double bytes) const { return bytes / (1000 * ceilings_.dram_copy_gb_per_s); }

std::optional<double> StepView::arithmetic_us(double flops, std::string_view type, bool on_tensor_cores) const {
  constexpr int first_with_tf32 = 80;
  const bool is_half = type == "float16" || type == "bfloat16";
  const bool is_tf32 = on_tensor_cores && type == "float32";
  if ((!is_half && type != "float32" && type != "float64") ||
      (is_tf32 && compute_capability(device->arch) < first_with_tf32))
    return std::nullopt;
  const Pipe pipe = type == "float64" ? Pipe::fp64 : on_tensor_cores ? Pipe::tensor : Pipe::fp32;
  const std::optional<double> gops = ceilings_.pipe_gops[pipe];
  return gops > 0.0 ? std::optional(flops / (1000 * *gops) * (is_tf32 ? 2 : 1)) : std::nullopt;
}

}  // namespace warpbound

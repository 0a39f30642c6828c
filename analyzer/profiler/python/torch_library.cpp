#include "analyzer/profiler/python/torch_library.hpp"

#include <dlfcn.h>

#include <array>

#include "analyzer/profiler/python/foreign_object.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/program/launch_record.hpp"

namespace warpbound {

// This is at::RecordFunctionCallback, with room for members that a later version may add.
struct TorchLibrary::Observer {
  OnStart on_start;
  OnEnd on_end;
  double sampled_share = 1;
  std::array<bool, 10> scopes{true, true};  // operators, and the nodes of backward passes
  bool needs_inputs = true;
  bool needs_outputs = true;
  std::array<bool, 28> later{};
};

namespace {

// Offsets in bytes, from PyTorch's headers.
namespace in_call {
constexpr std::size_t kThread = 88, kScope = 96, kSequence = 200, kInputs = 208, kKeywords = 224, kOutputs = 280,
                      kForwardThread = 304;
}
namespace in_tensor {
constexpr std::size_t kStorage = 16;
constexpr std::array<std::size_t, 2> kSizes{56, 64};
// These follow from the place of the sizes.
constexpr std::size_t kInlineSizes = 8, kOffset = 88, kElements = 96, kType = 104, kDevice = 106, kHasDevice = 108;
constexpr std::size_t kMostInlineAxes = 5;
}  // namespace in_tensor
constexpr std::size_t kValueBytes = 16, kValueTag = 8, kListItems = 16;
constexpr std::uint32_t kTensorTag = 1;
constexpr int kMostMisses = 500;

struct ElementKind {
  std::string_view name;
  int bytes;
};

// By c10::ScalarType. The later types are nearly all of one byte.
ElementKind element_kind(std::size_t index) {
  constexpr std::array<ElementKind, 16> kinds{{{"uint8", 1},
                                               {"int8", 1},
                                               {"int16", 2},
                                               {"int32", 4},
                                               {"int64", 8},
                                               {"float16", 2},
                                               {"float32", 4},
                                               {"float64", 8},
                                               {"complex32", 4},
                                               {"complex64", 8},
                                               {"complex128", 16},
                                               {"bool", 1},
                                               {"qint8", 1},
                                               {"quint8", 1},
                                               {"qint32", 4},
                                               {"bfloat16", 2}}};
  return index < kinds.size() ? kinds[index] : ElementKind{"other", 1};
}

bool has_sizes_at(const void* tensor, std::size_t offset) {
  const auto axes = member_at<std::size_t>(tensor, offset);
  if (axes == 0 || axes > in_tensor::kMostInlineAxes) return false;
  std::uint64_t elements = 1;
  for (std::size_t axis = 0; axis < axes; ++axis)
    elements *= member_at<std::uint64_t>(tensor, offset + in_tensor::kInlineSizes + sizeof(elements) * axis);
  return elements > 1 && elements == member_at<std::uint64_t>(tensor, offset + in_tensor::kElements);
}

template <class Function>
void load_from(void* library, Function& function, const char* symbol) {
  function = reinterpret_cast<Function>(dlsym(library, symbol));
  if (function == nullptr) throw MachineError(concat("this PyTorch lacks ", symbol));
}

}  // namespace

std::unique_ptr<TorchLibrary> TorchLibrary::of_this_process(TorchDevice device) {
  void* library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? std::make_unique<TorchLibrary>(library, device) : nullptr;
}

TorchLibrary::TorchLibrary(void* library, TorchDevice device) : device_(device) {
  constexpr int major_shift = 56;
  const auto version = reinterpret_cast<std::uint64_t (*)()>(dlsym(library, "aoti_torch_abi_version"));
  if (version != nullptr && version() >> major_shift > 2) throw MachineError("only version 2 of PyTorch is known");
  load_from(library, add_observer_, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
  load_from(library, remove_observer_, "_ZN2at14removeCallbackEm");
  load_from(library, name_, "_ZNK2at14RecordFunction4nameEv");
  load_from(library, is_tensor_list_, "_ZNK3c106IValue12isTensorListEv");
}

void TorchLibrary::observe(OnStart on_start, OnEnd on_end) {
  if (!observer_) observer_ = add_observer_({on_start, on_end});
}

void TorchLibrary::stop() {
  if (observer_) remove_observer_(*observer_);
  observer_.reset();
}

// An empty std::unordered_map points at its own last member, which pins down the members around it.
bool TorchLibrary::can_read(const TorchCall& call) {
  constexpr std::size_t single_bucket = 48;
  if (knows_calls_) return true;
  knows_calls_ = member_at(&call, in_call::kKeywords) ==
                 reinterpret_cast<const std::byte*>(&call) + in_call::kKeywords + single_bucket;
  misses_ += knows_calls_ ? 0 : 1;
  return knows_calls_;
}

bool TorchLibrary::is_unknown() const { return sizes_offset_ == 0 && misses_ > kMostMisses; }

bool TorchLibrary::is_backward_node(const TorchCall& call) {
  return member_at<std::uint8_t>(&call, in_call::kScope) == 1;
}

std::optional<std::uint64_t> TorchLibrary::autograd_key_of(const TorchCall& call) {
  const auto sequence = member_at<std::int64_t>(&call, in_call::kSequence);
  if (sequence < 0) return std::nullopt;
  const std::size_t thread = is_backward_node(call) ? in_call::kForwardThread : in_call::kThread;
  return mixed_key(mixed_key(0, member_at<std::uint64_t>(&call, thread)), sequence);
}

std::optional<Tensor> TorchLibrary::tensor_at(const void* tensor) {
  using namespace in_tensor;
  for (std::size_t index = 0; sizes_offset_ == 0 && index < kSizes.size(); ++index)
    sizes_offset_ = has_sizes_at(tensor, kSizes[index]) ? kSizes[index] : 0;
  if (sizes_offset_ == 0) {
    ++misses_;
    return std::nullopt;
  }
  const std::byte* sizes = static_cast<const std::byte*>(tensor) + sizes_offset_;
  const auto storage = member_at<std::int64_t>(tensor, kStorage);
  if (storage == 0 || member_at<char>(sizes, kHasDevice) == 0 || member_at<TorchDevice>(sizes, kDevice) != device_)
    return std::nullopt;

  const auto axes = member_at<std::size_t>(sizes, 0);
  const bool is_inline = axes <= kMostInlineAxes;
  const void* numbers = is_inline ? sizes + kInlineSizes : member_at(sizes, kInlineSizes);
  const auto number = [&](std::size_t index) { return member_at<std::int64_t>(numbers, sizeof(std::int64_t) * index); };
  const ElementKind kind = element_kind(member_at<std::uint16_t>(sizes, kType));
  Tensor read{storage, member_at<std::int64_t>(sizes, kOffset), std::string(kind.name), TensorShape(axes),
              static_cast<double>(kind.bytes)};
  double dense_stride = 1;
  for (std::size_t axis = axes; axis-- > 0;) {
    const auto size = static_cast<double>(read.shape[axis] = number(axis));
    const auto stride = static_cast<double>(number((is_inline ? kMostInlineAxes : axes) + axis));
    read.is_contiguous &= size <= 1 || stride == dense_stride;
    read.bytes *= stride != 0 ? size : 1;
    dense_stride *= size;
  }
  return read;
}

TorchLibrary::Arguments TorchLibrary::tensors_in(const std::byte* values, std::size_t count) {
  Arguments arguments;
  const auto add = [&](const std::byte* value) {
    if (member_at<std::uint32_t>(value, kValueTag) != kTensorTag) return;
    if (std::optional<Tensor> tensor = tensor_at(member_at(value, 0))) arguments.tensors.push_back(std::move(*tensor));
  };
  for (const std::byte* value = values; value != values + count * kValueBytes; value += kValueBytes) {
    add(value);
    if (is_tensor_list_(value)) {
      const auto [first, last] = member_at<std::array<const std::byte*, 2>>(member_at(value, 0), kListItems);
      for (const std::byte* item = first; item != last; item += kValueBytes) add(item);
    }
    if (value == values) arguments.in_first = arguments.tensors.size();
  }
  return arguments;
}

TorchLibrary::Arguments TorchLibrary::inputs_of(const TorchCall& call) {
  return tensors_in(member_at<const std::byte*>(&call, in_call::kInputs),
                    member_at<std::size_t>(&call, in_call::kInputs + sizeof(void*)));
}

std::vector<Tensor> TorchLibrary::outputs_of(const TorchCall& call) {
  const auto [first, last] = member_at<std::array<const std::byte*, 2>>(&call, in_call::kOutputs);
  return tensors_in(first, static_cast<std::size_t>(last - first) / kValueBytes).tensors;
}

}  // namespace warpbound

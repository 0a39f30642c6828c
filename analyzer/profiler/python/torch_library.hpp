#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "models/data/step.hpp"

namespace warpbound {

// The values are those of c10::DeviceType.
enum class TorchDevice : std::int8_t { cpu = 0, cuda = 1 };

// PyTorch's at::RecordFunction, which it makes for each call of an operator while someone observes them.
struct TorchCall;

// PyTorch keeps this from a call's start to its end, and then deletes it, as an at::ObserverContext.
struct CallContext {
  virtual ~CallContext() = default;
};

// The part of PyTorch's C++ library that its own profilers use. Objects are read where versions 2.5 to 2.13 have
// their members, once one has shown that they are there. That calls no Python, and changes nothing.
class TorchLibrary {
 public:
  using OnStart = std::unique_ptr<CallContext> (*)(const TorchCall&);
  using OnEnd = void (*)(const TorchCall&, CallContext*);

  // Returns null unless the process has loaded PyTorch. Throws a MachineError if that lacks a function.
  static std::unique_ptr<TorchLibrary> of_this_process(TorchDevice device);
  TorchLibrary(void* library, TorchDevice device);

  // Calls on all threads are observed, until stop().
  void observe(OnStart on_start, OnEnd on_end);
  void stop();

  // The functions below may be used only where this is true.
  bool can_read(const TorchCall& call);
  // Many calls or tensors were seen, and none could be read.
  [[nodiscard]] bool is_unknown() const;

  [[nodiscard]] std::string_view name_of(const TorchCall& call) const { return name_(&call); }
  [[nodiscard]] static bool is_backward_node(const TorchCall& call);
  // A node of the backward pass has the key of the last forward call before it was made.
  [[nodiscard]] static std::optional<std::uint64_t> autograd_key_of(const TorchCall& call);

  // A tensor's `storage` is an address here. Only those on the device are returned.
  struct Arguments {
    std::vector<Tensor> tensors;
    std::size_t in_first = 0;  // This many are the first argument.
  };
  Arguments inputs_of(const TorchCall& call);
  std::vector<Tensor> outputs_of(const TorchCall& call);

 private:
  struct Observer;

  Arguments tensors_in(const std::byte* values, std::size_t count);
  std::optional<Tensor> tensor_at(const void* tensor);

  TorchDevice device_;
  std::uint64_t (*add_observer_)(Observer);
  void (*remove_observer_)(std::uint64_t);
  const char* (*name_)(const TorchCall*);
  bool (*is_tensor_list_)(const void*);
  std::optional<std::uint64_t> observer_;
  std::atomic<bool> knows_calls_ = false;
  std::atomic<std::size_t> sizes_offset_ = 0;  // in a c10::TensorImpl; 0 until a tensor has shown it
  std::atomic<int> misses_ = 0;
};

}  // namespace warpbound

#pragma once

#include <cuda.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/shared_library.hpp"

#define WARPBOUND_CUDA_RESULT(function, ...) WARPBOUND_LOADED(::warpbound::driver(), function)(__VA_ARGS__)
#define WARPBOUND_CUDA(function, ...) ::warpbound::check_cuda(WARPBOUND_CUDA_RESULT(function, __VA_ARGS__), #function)

namespace warpbound {

const SharedLibrary& driver();

// Throws the Error that says whose fault it is.
void check_cuda(CUresult result, std::string_view call);
// The same, and says how much memory is free where that was too little.
void check_allocation(CUresult result, std::string_view call, std::size_t bytes);

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, CUresult (*)(Handle)>;

// On this thread, until the result is destroyed.
Owner<CUcontext> make_current(CUcontext context);

Owner<CUevent> make_event();
double microseconds_between(const Owner<CUevent>& start, const Owner<CUevent>& end);
Owner<CUmodule> load_module(const std::string& image);
CUfunction function_of(const Owner<CUmodule>& module, const std::string& symbol);

class DeviceMemory {
 public:
  explicit DeviceMemory(std::size_t bytes);
  ~DeviceMemory();
  DeviceMemory(DeviceMemory&& other) noexcept;
  DeviceMemory& operator=(DeviceMemory&& other) noexcept;

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  CUdeviceptr address_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace warpbound

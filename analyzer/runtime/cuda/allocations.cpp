#include <bit>

#include "analyzer/runtime/cuda/registry.hpp"

// Memory of every kind but arrays.
namespace warpbound::runtime {
namespace {

constexpr std::size_t kPitchAlignment = 512;

// All pools are the GPU's one memory.
char default_pool;

void* allocate(Runtime& runtime, MemoryKind kind, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  require(bytes < std::size_t{1} << 60, cudaErrorMemoryAllocation);
  const BufferPtr buffer = runtime.device.memory().allocate(kind, static_cast<std::int64_t>(bytes),
                                                            "the memory allocated at " + runtime.journal.caller());
  require(buffer != nullptr, cudaErrorMemoryAllocation);
  return std::bit_cast<void*>(buffer->address);
}

void* allocate_outside_streams(Runtime& runtime, MemoryKind kind, std::size_t bytes) {
  check_unsafe_call(runtime);
  return allocate(runtime, kind, bytes);
}

BufferPtr buffer_holding(Runtime& runtime, const void* pointer) {
  return runtime.device.memory().holding(std::bit_cast<Address>(pointer));
}

BufferPtr buffer_starting_at(Runtime& runtime, const void* pointer, std::initializer_list<MemoryKind> kinds) {
  BufferPtr buffer = buffer_holding(runtime, pointer);
  require(buffer && !buffer->is_variable && buffer->address == std::bit_cast<Address>(pointer) &&
          std::ranges::count(kinds, buffer->kind) > 0);
  return buffer;
}

cudaError_t wait_and_free(void* pointer, std::initializer_list<MemoryKind> kinds) {
  return enter([&](Runtime& runtime) {
    if (pointer == nullptr) return;
    check_unsafe_call(runtime);
    const BufferPtr buffer = buffer_starting_at(runtime, pointer, kinds);
    if (buffer->kind == MemoryKind::registered) runtime.wait_for_all();
    // Freeing it first saves computing what kernels would have left in it.
    if (!buffer->belongs_to_graph) runtime.device.free(buffer);
    runtime.wait_for_all();
  });
}

cudaError_t accept_hint(const void* pointer) {
  return enter([&](Runtime& runtime) {
    const BufferPtr buffer = buffer_holding(runtime, pointer);
    require(buffer && buffer->is_shared_with_host());
  });
}

cudaError_t give_default_pool(cudaMemPool_t* pool) {
  return enter([&](Runtime&) { at(pool) = reinterpret_cast<cudaMemPool_t>(&default_pool); });
}

}  // namespace

void* allocate_for_graph(Runtime& runtime, std::size_t bytes) {
  void* pointer = allocate(runtime, MemoryKind::device, bytes);
  if (pointer != nullptr) buffer_holding(runtime, pointer)->belongs_to_graph = true;
  return pointer;
}

}  // namespace warpbound::runtime

using namespace warpbound;
using namespace warpbound::runtime;

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return enter([&](Runtime& runtime) { at(pointer) = allocate_outside_streams(runtime, MemoryKind::device, bytes); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned) {
  return enter([&](Runtime& runtime) { at(pointer) = allocate_outside_streams(runtime, MemoryKind::managed, bytes); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) {
  return enter([&](Runtime& runtime) { at(pointer) = allocate_outside_streams(runtime, MemoryKind::pinned, bytes); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return cudaHostAlloc(pointer, bytes, 0); }

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return enter([&](Runtime& runtime) {
    const std::size_t pitch = (extent.width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
    std::size_t bytes = 0;
    require(pitch >= extent.width && !__builtin_mul_overflow(pitch, extent.height, &bytes) &&
                !__builtin_mul_overflow(bytes, extent.depth, &bytes),
            cudaErrorMemoryAllocation);
    at(pitched) = {allocate_outside_streams(runtime, MemoryKind::device, bytes), pitch, extent.width, extent.height};
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  cudaPitchedPtr pitched{};
  const cudaError_t error =
      cudaMalloc3D(pointer != nullptr && pitch != nullptr ? &pitched : nullptr, {width, height, 1});
  if (error == cudaSuccess) std::tie(*pointer, *pitch) = std::tie(pitched.ptr, pitched.pitch);
  return error;
}

cudaError_t cudaFree(void* pointer) { return wait_and_free(pointer, {MemoryKind::device, MemoryKind::managed}); }
cudaError_t cudaFreeHost(void* pointer) { return wait_and_free(pointer, {MemoryKind::pinned}); }
cudaError_t cudaHostUnregister(void* pointer) { return wait_and_free(pointer, {MemoryKind::registered}); }

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return enter([&](Runtime& runtime) {
    at(pointer) = runtime.stream(stream).capture ? allocate_for_graph(runtime, bytes)
                                                 : allocate(runtime, MemoryKind::device, bytes);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t, cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return enter([&](Runtime& runtime) {
    if (pointer == nullptr) return;
    const BufferPtr buffer = buffer_starting_at(runtime, pointer, {MemoryKind::device});
    if (!buffer->belongs_to_graph && !runtime.stream(stream).capture) runtime.device.free(buffer);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) {
  return enter([&](Runtime& runtime) {
    require(pointer != nullptr && bytes > 0 && bytes < std::size_t{1} << 39);
    require(runtime.device.memory().adopt(std::bit_cast<Address>(pointer), static_cast<std::int64_t>(bytes),
                                          "the memory registered at " + runtime.journal.caller()) != nullptr,
            cudaErrorHostMemoryAlreadyRegistered);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned) {
  const cudaError_t error = accept_hint(on_device != nullptr ? on_host : nullptr);
  if (error == cudaSuccess) *on_device = on_host;
  return error;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t, cudaMemLocation, unsigned, cudaStream_t) {
  return accept_hint(pointer);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) {
  return accept_hint(pointer);
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* pointer, size_t, unsigned) { return accept_hint(pointer); }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return enter([&](Runtime& runtime) {
    if (free != nullptr) *free = runtime.device.memory().free_bytes();
    if (total != nullptr) *total = runtime.device.memory().capacity();
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return enter([&](Runtime& runtime) {
    const BufferPtr buffer = buffer_holding(runtime, pointer);
    void* same = const_cast<void*>(pointer);
    if (!buffer) {
      at(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    } else if (buffer->is_shared_with_host()) {
      at(attributes) = {buffer->kind == MemoryKind::managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, same,
                        same};
    } else {
      at(attributes) = {cudaMemoryTypeDevice, 0, same, nullptr};
    }
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return enter([&](Runtime& runtime) { at(pointer) = std::bit_cast<void*>(variable_at(runtime, symbol)->address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return enter([&](Runtime& runtime) { at(bytes) = variable_at(runtime, symbol)->bytes; });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) { return give_default_pool(pool); }
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int) { return give_default_pool(pool); }

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return enter([&](Runtime& runtime) {
    if (at(properties).location.type != cudaMemLocationTypeDevice || properties->handleTypes != cudaMemHandleTypeNone)
      runtime.refuse("a pool that is shared or on the host");
    at(pool) = reinterpret_cast<cudaMemPool_t>(&default_pool);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return enter([&](Runtime&) { require(pool == reinterpret_cast<cudaMemPool_t>(&default_pool)); });
}

// A pool keeps nothing that was freed, so there is nothing to trim or to set.
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) { return cudaMemPoolDestroy(pool); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void*) { return cudaMemPoolDestroy(pool); }
cudaError_t cudaDeviceSetMemPool(int, cudaMemPool_t pool) { return cudaMemPoolDestroy(pool); }
}

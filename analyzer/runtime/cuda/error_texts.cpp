#include <cuda_runtime_api.h>

#include <algorithm>
#include <utility>

namespace {

using ErrorText = std::pair<cudaError_t, const char*>;

constexpr ErrorText kErrorNames[]{
#include "error_names.inc"
};

// Programs and their tests look for CUDA's own words. A rarer error is described by its name.
constexpr ErrorText kErrorTexts[]{
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInitializationError, "initialization error"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorNoDevice, "no CUDA-capable device is detected"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorNotReady, "device not ready"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
    {cudaErrorLaunchTimeout, "the launch timed out and was terminated"},
    {cudaErrorAssert, "device-side assert triggered"},
    {cudaErrorMisalignedAddress, "misaligned address"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
    {cudaErrorNotSupported, "operation not supported"},
    {cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"},
    {cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"},
    {cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"},
    {cudaErrorStreamCaptureImplicit, "operation would make the legacy stream depend on a capturing blocking stream"}};

const char* text_among(const auto& texts, cudaError_t error, const char* otherwise) {
  const auto* found = std::ranges::find(texts, error, &ErrorText::first);
  return found != std::end(texts) ? found->second : otherwise;
}

}  // namespace

extern "C" {

const char* cudaGetErrorName(cudaError_t error) { return text_among(kErrorNames, error, "unrecognized error code"); }
const char* cudaGetErrorString(cudaError_t error) { return text_among(kErrorTexts, error, cudaGetErrorName(error)); }
}

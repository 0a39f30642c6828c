#include "analyzer/gpu/cupti/cupti.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "models/base/strings.hpp"

namespace warpbound {

const SharedLibrary& cupti() {
  // Its structures change between major releases, so only the one that this was built against will do.
  static const SharedLibrary library = [] {
    SharedLibrary loaded({concat("libcupti.so.", CUDA_VERSION / 1000)}, SharedLibrary::Search::loader_and_toolkit,
                         "install the CUDA Toolkit's CUPTI, or set CUDA_HOME to where it is");
    for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"}) loaded.load_companion(name);
    return loaded;
  }();
  return library;
}

std::string cupti_refusal(CUptiResult result, std::string_view call) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "this user may not read GPU counters (ERR_NVGPUCTRPERM). Run as root, give the container "
             "--cap-add=SYS_ADMIN, or load the driver with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "another program holds the counters. Stop the other profiler, or pause DCGM with 'dcgmi profile --pause'";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "another profiler is attached to this process. Run without it";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "this virtual GPU does not offer counters. Its administrator can enable profiling for the guest";
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
      return concat("this GPU, or the mode that it is in, does not offer counters (", call, ")");
    default: break;
  }
  const char* name = "an unknown error";
  WARPBOUND_CUPTI_RESULT(cuptiGetResultString, result, &name);
  return concat(call, " failed with ", name,
                ". The driver may be older than CUPTI, or a sandbox may hide the counters");
}

std::string chip_name_of(int device) {
  CUpti_Profiler_Initialize_Params initialize{.structSize = CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
  WARPBOUND_CUPTI(cuptiProfilerInitialize, &initialize);
  CUpti_Device_GetChipName_Params name{.structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE,
                                       .deviceIndex = static_cast<std::size_t>(device)};
  WARPBOUND_CUPTI(cuptiDeviceGetChipName, &name);

  return name.pChipName;
}

}  // namespace warpbound

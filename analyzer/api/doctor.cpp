#include "analyzer/api/requests.hpp"
#include "analyzer/compiler/backends.hpp"
#include "analyzer/compiler/probe_builder.hpp"
#include "analyzer/gpu/worker/measurement.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "probes/probe.hpp"
#include "support/shared_library.hpp"

#if WARPBOUND_HAS_CUDA
#include "analyzer/gpu/cupti/cupti.hpp"
#endif

namespace warpbound {
namespace {

std::string check_toolkit() {
  const auto nvcc = find_nvcc();
  if (!nvcc && !has_nvrtc())
    throw MachineError("neither nvcc nor NVRTC was found: install the CUDA Toolkit, or set CUDA_HOME to where it is");
  return concat(nvcc ? nvcc->string() : "no nvcc, so sources may have no host code",
                has_nvrtc() ? "; NVRTC" : "; no NVRTC, so probes compile slowly");
}

std::string cupti_path() {
#if WARPBOUND_HAS_CUDA
  return cupti().path();
#else
  throw MachineError("this warpbound was built without it: install the CUDA Toolkit and build again");
#endif
}

std::string check_counters(Worker& worker) {
  const DeviceProfile device = profile_from(worker.device());
  const ProbeLaunch probe = Probes(device).block_starts(kWarpSize);
  Compiler compiler;
  PreparedEntry prepared = prepare(probe.launch, build_with_registers(compiler, probe, std::nullopt), device.limits());
  verify(probe, measure(worker, prepared, {.counters = CounterDepth::verdict, .budget_ms = 1}));
  if (prepared.observation.counters.empty()) throw MachineError(join(prepared.observation.notes, " "));
  return "a probe ran and was counted";
}

std::string check_profile(const DeviceAttributes& gpu) {
  try {
    if (cached_profile(gpu)) return cached_profile_path(gpu);
  } catch (const Error& error) {
    throw MachineError(concat(error.what(), ". Run: warpbound calibrate"));
  }
  std::vector<std::string> notes;
  const DeviceProfile profile = profile_for(gpu, notes);
  if (profile.source == ProfileSource::measured)
    return concat("the built-in ", profile.name, ", measured on a GPU like this one");
  throw MachineError("this GPU is not calibrated, so its ceilings are estimates. Run: warpbound calibrate");
}

}  // namespace

Answer answer(const DoctorRequest& request) {
  Answer diagnosis{.report = {.runs = {{.command = "doctor"}}}};
  const auto check = [&](std::string_view part, bool can_try, const auto& work) {
    std::vector<std::string>& lines = diagnosis.report.runs.front().notes;
    try {
      lines.push_back(can_try ? concat("ok: ", part, ": ", work())
                              : concat("not tried: ", part, ", for lack of a GPU"));
    } catch (const Error& error) {
      lines.push_back(concat("missing: ", part, ": ", error.what()));
      diagnosis.shown_failure = Failure::machine_lacks;
    }
  };
  std::optional<Worker> worker;
  check("driver", true, [] {
    return SharedLibrary({"libcuda.so.1"}, SharedLibrary::Search::loader,
                         "install NVIDIA's driver; start a container with --gpus all")
        .path()
        .string();
  });
  check("GPU", true, [&] {
    const DeviceAttributes& device = with_context("check nvidia-smi and CUDA_VISIBLE_DEVICES", [&] {
                                       return &worker.emplace(request.worker);
                                     })->device();
    return concat(device.display_name, ", sm_", device.capability, ", ", driver_label(device));
  });
  check("toolkit", true, check_toolkit);
  check("CUPTI", true, cupti_path);
  check("counters", worker.has_value(), [&] { return check_counters(*worker); });
  check("profile", worker.has_value(), [&] { return check_profile(worker->device()); });
  return diagnosis;
}

}  // namespace warpbound

#include "analyzer/api/workflows/calibrate.hpp"

#include "analyzer/gpu/worker/measurement.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "probes/calibration.hpp"
#include "reports/json/format.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

double measure_point(Worker& worker, Compiler& compiler, const Architecture& arch, const ProbeLaunch& probe,
                     Reading reading) {
  constexpr double budget_ms = 6;
  const auto built = compiler.build_text(probe_source(probe.file), probe.launch.compiler);
  PreparedEntry prepared = prepare(probe.launch, {built, built->contents.kernels.at(0)}, arch);
  // A probe that counts cycles needs only one launch.
  const MeasureOptions options{.counters = CounterDepth::none,
                               .budget_ms = reading == Reading::cycles ? 0 : budget_ms,
                               .timeout_s = 120,
                               .is_repeatable = true};
  const std::vector<std::uint64_t> sums = measure(worker, prepared, options);
  verify(probe, sums);
  return reading_of(reading, probe, prepared.observation.time_us.value_or(0), sums);
}

std::string store(const DeviceProfile& profile, const DeviceAttributes& gpu) {
  const std::filesystem::path path = cached_profile_path(gpu);
  try {
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    write_file(path, profile_json(profile));
    return concat("The profile is cached for this GPU in ", path.string(), ".");
  } catch (const Error& error) {
    return concat("The profile was not cached: ", error.what(),
                  ". Save it with -o FILE.json and pass that as --device.");
  }
}

}  // namespace

Report calibrate(const WorkerSetup& setup, const Progress& progress) {
  Worker worker(setup);
  Compiler compiler;
  DeviceProfile profile = profile_from(worker.device());
  const std::vector<PlannedCurve> plan = calibration_plan(Probes(profile));
  std::vector<Curve> curves;
  for (const PlannedCurve& planned : plan) {
    progress(curves.size(), plan.size() + 1, planned.name);
    Curve& curve = curves.emplace_back(Curve{planned.name, planned.x, name_of(planned.reading)});
    for (const PlannedCurve::Point& point : planned.points) {
      curve.points.push_back({point.x, with_context(planned.name, [&] {
                                return measure_point(worker, compiler, profile.limits(), point.probe, planned.reading);
                              })});
    }
  }
  progress(plan.size(), plan.size() + 1, "host transfers");
  for (Curve& curve : worker.measure_transfers()) curves.push_back(std::move(curve));

  profile = fit_profile(std::move(profile), std::move(curves));
  profile.description = concat("Measured by warpbound calibrate, with a ", driver_label(worker.device()), ".");
  return {.devices = {profile}, .runs = {{.command = "calibrate", .notes = {store(profile, worker.device())}}}};
}

}  // namespace warpbound

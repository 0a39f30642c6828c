#include "analyzer/gpu/worker/measurement.hpp"

#include "analyzer/inputs/binary/stalled_lines.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// The launch has run as written, so what goes wrong now is the experiments' doing.
void add_experiments(Worker& worker, Job job, const std::string& image, Observation& observation) {
  job.task = Task::experiment;
  try {
    Observation proven = worker.run(job, image).measured;
    observation.experiments = std::move(proven.experiments);
    observation.notes.insert(observation.notes.end(), proven.notes.begin(), proven.notes.end());
  } catch (const Error& error) {
    if (error.failure() != Failure::bad_input) throw;
    observation.notes.push_back(
        concat("No experiment: its blocks may rely on running together, since with fewer places ", error.what(), "."));
  }
}

void add_lines(const WorkerSetup& setup, Job job, const Module& module, Observation& observation) {
  job.task = Task::sample_lines;
  try {
    observation.lines = Worker(setup).run(job, module.image).measured.lines;
  } catch (const Error& error) {
    if (error.failure() != Failure::machine_lacks) throw;
    observation.notes.push_back(concat("No source lines: ", error.what(), "."));
  }
  for (LineStalls& line : observation.lines) line.file = with_own_paths(line.file, module.links);
  add_source_text(observation.lines);
}

}  // namespace

std::vector<std::uint64_t> measure(Worker& worker, PreparedLaunch& prepared, const MeasureOptions& options) {
  const LaunchEntry& launch = prepared.launch;
  Observation& observation = prepared.observation;
  if (!launch.grid || !launch.block) throw InputError("running a kernel needs its --grid and --block");
  if (!prepared.built.module->contents.linked) throw InputError("the code is not linked: it was compiled with -rdc");
  Job job{Task::measure,
          prepared.built.kernel.symbol,
          *launch.grid,
          *launch.block,
          launch.cluster,
          launch.dynamic_shared_bytes,
          launch.carveout_percent,
          launch.cooperative,
          launch.arguments.value_or(std::vector<Argument>{}),
          options,
          launch.symbols};
  check_arguments(job.arguments, prepared.built.kernel.parameter_bytes, prepared.signature.text());

  const std::string& image = prepared.built.module->image;
  JobResult result = worker.run(job, image);
  Observation& measured = result.measured;
  observation.resources.registers = measured.resources.registers;
  observation.resources.static_shared_bytes = measured.resources.static_shared_bytes;
  observation.reported = measured.reported;
  observation.time_us = measured.time_us;
  observation.timing = measured.timing;
  observation.counters = measured.counters;

  observation.buffers = std::move(measured.buffers);

  observation.matches_reference = measured.matches_reference;
  observation.notes.insert(observation.notes.end(), measured.notes.begin(), measured.notes.end());
  if (options.prove)
    add_experiments(options.counters == CounterDepth::none ? worker : worker.sibling(), job, image, observation);
  if (options.lines) add_lines(worker.setup(), job, *prepared.built.module, observation);
  return std::move(result.sums);
}

}  // namespace warpbound

#pragma once

#include "analyzer/simulator/code/decoder.hpp"
#include "analyzer/simulator/counting/block_recorder.hpp"
#include "analyzer/simulator/machine/executor.hpp"
#include "analyzer/simulator/machine/stops.hpp"
#include "analyzer/simulator/operations/binding.hpp"
#include "analyzer/simulator/ptx/parser.hpp"
#include "analyzer/simulator/sampling/hidden_work.hpp"
#include "analyzer/simulator/timing/schedule.hpp"

namespace warpbound::parsers {

// A pointer for each parameter that could be one, and small numbers for the rest.
inline Launch launch_for(const sim::Program& program) {
  Launch launch;
  for (const sim::Extent& parameter : program.parameters) {
    std::uint64_t value = 32;
    if (parameter.bytes == sizeof value) {
      const std::size_t place = launch.regions.size() + 1;
      value = place << 20;  // below the program's variables
      launch.regions.push_back(
          {value, {.type = ValueType::uint32, .elements = 4096, .fill = Fill::random, .seed = place}});
    }
    launch.parameters.emplace_back(reinterpret_cast<const char*>(&value), sizeof value).resize(parameter.bytes);
  }
  return launch;
}

// Any text is refused with an Error, or its first kernel is decoded, lowered and run until it ends, faults or is given
// up on.
inline void ptx(std::string_view bytes) {
  using namespace sim;
  const PtxModule module = parse_ptx(bytes);
  const auto kernel = std::find_if(module.functions.begin(), module.functions.end(),
                                   [](const auto& named) { return named.second.is_kernel; });
  if (kernel == module.functions.end()) return;
  const Program program = decode(module, kernel->first);
  const Lowering lowering = lower(program, 90);
  if (schedule_of(program, lowering, straight_run(program, lowering, 0), 32).items.empty())
    throw std::logic_error("a kernel with no instruction");
  const std::vector<Operation> operations =
      bind_operations(program, bytes.size() % 2 == 0 ? Values::all : Values::steering_through_global);
  try {
    const Launch launch = launch_for(program);
    GlobalMemory memory(program, launch);
    Tally tally(program.basic_blocks.size(), program.instructions.size());
    BlockRecorder recorder(program, lowering, &tally);
    Executor executor(program, operations, {.grid = {99, 3, 1}, .block = {40, 1, 1}, .dynamic_shared_bytes = 4096},
                      memory, {.steps = 5000, .warmup = 4});
    executor.run(0, recorder);
    std::int64_t steps = 0;
    const BlockBox reach = executor.trace(100, {{1, 1, 0}, {97, 1, 0}}, true, steps).reach;
    if (reach.before[0] < 0 || reach.before[0] > 1 || reach.after[0] < 0 || reach.after[0] > 97)
      throw std::logic_error("a box beyond the grid");
    if (!(hidden_work(program, Values::steering, executor.paths(), 2).share >= 0)) throw std::logic_error("no share");
    if (tally.basic_blocks[0].lanes < 40) throw std::logic_error("threads that never started");
  } catch (const CannotFollow& stop) {
    throw InputError(stop.what());
  } catch (const NeedsStoredValues&) {
    throw std::logic_error("a stored value that steers was not computed");
  }
}

}  // namespace warpbound::parsers

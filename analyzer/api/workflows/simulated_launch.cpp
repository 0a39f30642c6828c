#include "analyzer/api/workflows/simulated_launch.hpp"

#include "analyzer/inputs/devices/profiles.hpp"
#include "analyzer/launch/preparation/make_launch.hpp"
#include "analyzer/simulator/simulate.hpp"

namespace warpbound {
namespace {

constexpr std::string_view kDefaultDevice = "h100";

std::optional<std::string> what_simulating_needs(const PreparedEntry& prepared) {
  const LaunchEntry& launch = prepared.entry;
  if (!launch.grid || !launch.block) return "--grid and --block";
  if (!launch.arguments && !prepared.built.kernel.parameter_bytes.empty()) return "the kernel's arguments (--arg)";
  if (prepared.built.ptx().empty()) return "its source or its PTX";
  return std::nullopt;
}

// "13.0.88", from the line that NVIDIA's tools put into PTX and cubins.
std::string release_in(std::string_view output) {
  const std::size_t line = output.find("Cuda compilation tools, release ");
  const std::size_t at = line == std::string_view::npos ? line : output.find(", V", line);
  if (at == std::string_view::npos) return "";
  return std::string(output.substr(at + 3, output.find_first_not_of("0123456789.", at + 3) - at - 3));
}

// What made the PTX and the machine code, as far as they say.
std::string compiler_of(const BuiltKernel& built) {
  std::vector<std::string> words{built.module->compiler.empty() ? "prebuilt" : built.module->compiler};
  for (const std::string& release : {release_in(built.ptx()), release_in(built.module->image)}) {
    if (!release.empty() && release != words.back()) words.push_back(release);
  }
  return join(words, " ");
}

std::optional<std::string> why_ptx_may_mislead(const BuiltKernel& built) {
  if (built.is_ptx_doubtful) return "The PTX does not assemble to the binary's code, so it may be of another build.";
  // A cubin notes the assembler's options.
  for (const std::string_view level : {"-O 0 -", "-O 1 -"}) {
    if (contains(built.module->image, level) && !built.kernel.resources.debug_build)
      return concat("It was assembled with ", level.substr(0, 4), ", whose cost the PTX does not show.");
  }
  return std::nullopt;
}

// The files as their user names them, which is what a code review's annotations need.
void name_files_as_given(const std::filesystem::path& source, std::vector<SimulatedLine>& lines) {
  namespace fs = std::filesystem;
  for (SimulatedLine& line : lines) {
    const fs::path file = fs::path(line.file).lexically_normal(), near = file.lexically_relative(fs::current_path());
    if (file == fs::absolute(source).lexically_normal()) {
      line.file = source.lexically_normal();
    } else if (source.is_relative() && !near.empty() && *near.begin() != "..") {
      line.file = near;
    }
  }
}

}  // namespace

const DeviceProfile& assumed_device(std::vector<std::string>& notes) {
  notes.push_back(concat("The device is taken to be an ", kDefaultDevice, "; --device names another."));
  return *find_builtin_profile(kDefaultDevice);
}

bool is_assumed_architecture(const std::string& arch) {
  return &architecture_named(arch) == &find_builtin_profile(kDefaultDevice)->limits();
}

PreparedEntry prepare_for_simulation(Compiler& compiler, LaunchEntry launch, const Architecture& arch) {
  try {
    return prepare(launch, compiler.build(launch), arch);
  } catch (const Error& error) {
    if (error.failure() != Failure::machine_lacks || (arch.name != "sm_70" && arch.name != "sm_72")) throw;
  }
  const Architecture& turing = architecture_named("sm_75");
  launch.compiler.arch = turing.name;
  PreparedEntry prepared = prepare(launch, compiler.build(launch), turing);
  prepared.observation.arch = arch.name;
  prepared.observation.launch.carveout_bytes = preferred_carveout(arch, launch.carveout_percent);
  prepared.observation.notes.push_back(
      concat("The compiler has no ", arch.name, ", so its registers are those for ", turing.name, "."));
  return prepared;
}

void note_not_simulated(Observation& observation, const std::string& reason) {
  observation.not_simulated = reason;
  observation.notes.push_back(reason);
}

void simulate_prepared(PreparedEntry& prepared, const DeviceProfile& device, CacheState cache) {
  const LaunchEntry& launch = prepared.entry;
  const BuiltKernel& built = prepared.built;
  Observation& observation = prepared.observation;
  if (const auto need = what_simulating_needs(prepared))
    return note_not_simulated(observation, concat("It was not simulated: that needs ", *need, "."));

  Simulation simulation = simulate(make_launch(prepared), device, cache);
  if (simulation.trust == Trust::none && (launch.declared.bytes || launch.declared.flops))
    return note_not_simulated(observation,
                              concat("It is judged by its declared work. ", join(simulation.assumptions, " ")));
  if (const auto reason = why_ptx_may_mislead(built)) {
    simulation.gaps.push_back(*reason);
    simulation.assumptions.push_back(*reason);
    if (simulation.trust != Trust::none) simulation.trust = Trust::weak;
  }
  simulation.compiler = compiler_of(built);
  simulation.release = WARPBOUND_VERSION;
  name_files_as_given(launch.source, simulation.lines);
  observation.timing.cache = cache;
  observation.simulation = std::move(simulation);
}

}  // namespace warpbound

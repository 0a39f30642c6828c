#include "probes/catalog.hpp"

#include "models/base/arithmetic.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

struct Entry {
  std::string_view name;
  ProbeLaunch (*make)(const Probes& probes, ProbeShape shape);
  int block_multiple = 1;
};

template <Pipe kPipe, int kChains>
ProbeLaunch arithmetic(const Probes& probes, ProbeShape shape) {
  if (!probes.has(kPipe))
    throw MachineError(concat(probes.device().arch, " has no tensor instruction that the probe knows"));
  return probes.arithmetic(shape, kPipe, kChains);
}

ProbeLaunch wgmma(const Probes& probes, ProbeShape shape) {
  if (!probes.has_wgmma()) throw MachineError(concat("wgmma needs sm_90, and this GPU is ", probes.device().arch));
  return probes.wgmma(shape, 4);
}

const std::vector<Entry>& entries() {
  using enum Traffic;
  static const std::vector<Entry> table{
      {"read", [](auto& probes, auto shape) { return probes.stream(shape, {read}); }},
      {"read_4_bytes",
       [](auto& probes, auto shape) {
         return probes.stream(shape, {read, Level::dram, 4});
       }},
      {"write", [](auto& probes, auto shape) { return probes.stream(shape, {write}); }},
      {"copy", [](auto& probes, auto shape) { return probes.stream(shape, {copy}); }},
      {"l2_read",
       [](auto& probes, auto shape) {
         return probes.stream(shape, {read, Level::l2});
       }},
      {"shared", [](auto& probes, auto shape) { return probes.shared(shape, 1); }},
      {"latency", [](auto& probes, auto shape) { return probes.chase(shape); }},
      {"stride",
       [](auto& probes, auto shape) {
         return probes.access(shape, {Pattern::strided, probes.dram_span_bytes(), 8});
       }},
      {"misaligned",
       [](auto& probes, auto shape) {
         return probes.access(shape, {Pattern::strided, probes.dram_span_bytes(), 1, 1});
       }},
      {"random",
       [](auto& probes, auto shape) {
         return probes.access(shape, {Pattern::random, probes.dram_span_bytes()});
       }},
      {"atomics",
       [](auto& probes, auto shape) {
         return probes.access(shape, {Pattern::atomic, 256 * kKiB});
       }},
      {"fp32", arithmetic<Pipe::fp32, 4>},
      {"fp32_one_chain", arithmetic<Pipe::fp32, 1>},
      {"fp64", arithmetic<Pipe::fp64, 2>},
      {"integer", arithmetic<Pipe::integer, 2>},
      {"special", arithmetic<Pipe::special, 2>},
      {"tensor", arithmetic<Pipe::tensor, 2>, kWarpSize},
      {"wgmma", wgmma, 4 * kWarpSize},
      {"blocks", [](auto& probes, auto shape) { return probes.block_starts(shape.threads_per_block); }},
  };
  return table;
}

}  // namespace

const std::vector<std::string>& sweep_probe_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> listed;
    for (const Entry& entry : entries()) listed.emplace_back(entry.name);
    return listed;
  }();
  return names;
}

ProbeLaunch sweep_probe(const Probes& probes, const std::string& name, int threads_per_block) {
  // So many waves that the last one's tail does not show at any occupancy.
  constexpr std::int64_t full_gpus = 16;
  const Entry& entry = entries()[choose(name, sweep_probe_names(), "probe")];
  if (threads_per_block % entry.block_multiple != 0) {
    throw ImpossibleLaunch(concat("this probe needs a multiple of ", entry.block_multiple, " threads"));
  }
  const DeviceProfile& device = probes.device();
  const std::int64_t threads = full_gpus * device.sm_count * device.limits().warps_per_sm * kWarpSize;
  ProbeLaunch probe = entry.make(probes, {divide_up(threads, threads_per_block), threads_per_block});
  probe.launch.name = entry.name;
  return probe;
}

}  // namespace warpbound

#include "analyzer/simulator/timing/instruction_times.hpp"

#include "models/queueing/estimate.hpp"

namespace warpbound::sim {
namespace {

constexpr float kBranchBubble = 9;
constexpr float kCyclesPerWavefront = 2;  // of latency
constexpr float kWarpGroupLatency = 70;
constexpr float kBulkBytesPerCycle = 64;
constexpr float kBulkStartCycles = 250;

void describe_queue(const Program& program, const Instruction& in, InstructionTime& time) {
  if ((in.name != "cp" || in.which({"bulk", "mbarrier"}) >= 0) && in.name != "wgmma") return;
  if (in.has("fence")) return;
  time.queue = in.name == "cp" ? Queue::copies : Queue::products;
  time.use = in.has("commit_group") ? QueueUse::commit
             : in.has("wait_group") ? QueueUse::wait
             : in.has("wait_all")   ? QueueUse::commit_and_wait
                                    : QueueUse::add;
  if (time.use == QueueUse::wait && !in.inputs.empty() && in.inputs[0].kind == SlotKind::constants)
    time.groups_left = static_cast<int>(program.constants[in.inputs[0].index] & 0xff);
}

InstructionTime time_by_cost(const Instruction& in, const Cost& cost, const Hardware& hardware) {
  InstructionTime time{.issue = cost.issued(), .port = cost.main_port(), .latency = cost.latency};
  const double sm_cycles =
      time.port == Port::tensor ? hardware.tensor_cycles(in) : cost.counts[time.port] * hardware.cycles_at(time.port);
  time.occupancy = static_cast<float>(sm_cycles * kSchedulersPerSm);
  if (time.port == Port::tensor || time.port == Port::fp64 || time.port == Port::wide_conversion)
    time.latency = std::max(time.latency, time.occupancy);
  if (in.name == "wgmma" && time.port == Port::tensor) time.latency += kWarpGroupLatency;
  if (time.port == Port::memory || time.port == Port::special || time.port == Port::wide_conversion)
    time.wait = Wait::short_memory;
  if (in.is_terminator() && in.role != Role::wait && in.role != Role::exit)
    time.bubble = kBranchBubble * std::min(1.0F, time.issue);
  if (in.is_any({"membar", "fence"}) && in.which({"gl", "gpu", "sys"}) >= 0)
    time.bubble = static_cast<float>(hardware.ceilings.l2_latency_cycles);
  return time;
}

// All of one instruction's sites, for each time that it is issued.
struct Requests {
  double count = 0, wavefronts = 0, cached = 0, waiting = 0, to_dram = 0, sectors = 0;

  void add(const Site& site, const SiteTraffic& traffic, double issues) {
    count = std::max(count, site.counts[Count::requests] / issues);
    wavefronts += site.counts[Count::wavefronts] / issues;
    if (site.counts[Count::sectors] == 0 || site.direction == Direction::store) return;
    cached += site.counts[Count::requests] / issues;
    waiting += traffic.waiting_requests / issues;
    sectors += traffic.l2_sectors / issues;
    to_dram += traffic.waiting_requests / issues * site.chance_of_any(traffic.l2_miss);
  }
};

void add_requests(const Instruction& in, const Requests& requests, const Hardware& hardware, InstructionTime& time) {
  // A bulk copy is timed only for the warp that starts it.
  const double each = in.has("bulk") ? requests.count : std::max(1.0, requests.count);
  const double wavefronts = in.fills_shared_directly() ? 1 : requests.wavefronts;
  time.occupancy = in.has("bulk") ? 0 : std::max(time.occupancy, static_cast<float>(wavefronts));
  const double hit = requests.cached > 0 ? hardware.l1_latency_cycles : hardware.shared_latency_cycles;
  time.latency = static_cast<float>(hit + kCyclesPerWavefront * std::max(0.0, wavefronts - 1));
  if (requests.cached == 0) return;
  time.wait = Wait::memory;
  time.l2_chance = static_cast<float>(std::min(1.0, requests.waiting / each));
  time.dram_chance = static_cast<float>(std::min(1.0, requests.to_dram / each));
  const double sectors = requests.sectors / std::max<double>(time.l2_chance, 1e-9);
  const auto trip = [&](double latency) {
    return static_cast<float>(in.has("bulk") ? kBulkStartCycles + latency + sectors * kSectorBytes / kBulkBytesPerCycle
                                             : round_trip_cycles(latency, sectors - 1));
  };
  time.l2_latency = trip(hardware.ceilings.l2_latency_cycles);
  time.dram_latency = trip(hardware.ceilings.dram_latency_cycles);
}

}  // namespace

double issues_of(const Lowering& lowering, const Tally& tally, int bb) {
  const int branching = lowering.basic_blocks[bb].predicated_in;
  return tally.basic_blocks[branching >= 0 ? branching : bb].entries;
}

std::vector<InstructionTime> instruction_times(const Program& program, const Lowering& lowering, const Tally& tally,
                                               const std::vector<SiteTraffic>& traffic, const Hardware& hardware) {
  std::vector<InstructionTime> times;
  for (int at = 0; at < std::ssize(program.instructions); ++at) {
    const Instruction& in = program.instructions[at];
    InstructionTime& time = times.emplace_back(time_by_cost(in, lowering.instructions[at].cost, hardware));
    describe_queue(program, in, time);
    if (!in.moves_data() || tally.sites_of[at].empty()) continue;
    Requests requests;
    for (const int site : tally.sites_of[at])
      requests.add(tally.sites[site], traffic[site], issues_of(lowering, tally, program.basic_block_of[at]));
    if (in.space != Space::constant) add_requests(in, requests, hardware, time);
  }
  return times;
}

}  // namespace warpbound::sim

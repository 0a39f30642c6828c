#include "analyzer/simulator/facts/spills.hpp"

#include "analyzer/simulator/lowering/register_pressure.hpp"

namespace warpbound::sim {
namespace {

constexpr double kSpillBytes = 4;

// Of the registers that a thread has, about so many hold no value of the PTX.
constexpr int kReservedRegisters = 4;
// A warp runs ahead between its store and its load, so only a part of the others' spills come in between.
constexpr double kInterleavedShare = 0.25;

// An instruction amid the most spills, and how often a typical spill is executed. They lie where more values are alive
// than there are registers.
std::pair<int, double> spill_place(const Program& program, const Tally& tally, int registers) {
  const std::vector<int> pressures = register_pressures(program);
  const int highest = *std::max_element(pressures.begin(), pressures.end());
  const int room = std::min(registers - kReservedRegisters, highest - kReservedRegisters);
  std::map<int, double> by_place;
  int worst = 0;
  double most = -1, executed = 0, written = 0;
  for (int at = 0; at < std::ssize(pressures); ++at) {
    const double excess = std::max(0, pressures[at] - room),
                 entries = tally.basic_blocks[program.basic_block_of[at]].entries;
    written += excess;
    executed += excess * entries;
    const double on_line = by_place[program.instructions[at].place] += excess * entries;
    if (on_line > most) most = on_line, worst = at;
  }
  return {worst, executed / written};
}

}  // namespace

double add_spills(const Program& program, const Resources& resources, int marks, double blocks, int warps_per_block,
                  Tally& tally) {
  const auto words = [&](std::optional<std::int64_t> bytes) {
    return bytes ? static_cast<double>(*bytes) / kSpillBytes : marks / 2.0;
  };
  const double stores = words(resources.spill_store_bytes), loads = words(resources.spill_load_bytes);
  if (stores + loads == 0) return 0;
  const auto [instruction, executions] = spill_place(program, tally, resources.registers.value_or(0));
  if (executions == 0) return 0;
  const double slots = std::min(stores, static_cast<double>(resources.stack_bytes.value_or(0)) / kSpillBytes);
  const int bucket = ReuseHistogram::bucket_of(static_cast<Bits>(kInterleavedShare * stores * warps_per_block));
  constexpr double sectors = double{kLineBytes} / kSectorBytes;
  for (const Direction direction : {Direction::store, Direction::load}) {
    const bool is_store = direction == Direction::store;
    const double requests = (is_store ? stores : loads) * executions;
    const double first = is_store ? std::min(requests, slots * warps_per_block * blocks) : 0;
    Site site{instruction, Space::local, direction};
    for (const Count count : {Count::requests, Count::wavefronts, Count::lines}) site.counts[count] = requests;
    site.counts[Count::sectors] = sectors * requests;
    site.counts[Count::granules] = sectors / 2 * requests;
    site.counts[is_store ? Count::flits : Count::returns] = is_store ? sectors * requests : requests;
    site.counts[Count::first_lines] = first;
    site.counts[Count::first_sectors] = sectors * first;
    site.reused_sectors.amounts[bucket] = static_cast<float>(sectors * (requests - first));
    tally.reused_lines.amounts[bucket] += static_cast<float>(requests - first);
    tally.new_lines += first;
    tally.sites.push_back(site);
  }
  return (stores + loads) * executions;
}

}  // namespace warpbound::sim

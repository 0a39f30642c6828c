#include <map>
#include <set>

#include "analyzer/inputs/binary/stalled_lines.hpp"
#include "analyzer/simulator/facts/launch_run.hpp"

namespace warpbound::sim {
namespace {

using LineCosts = EnumMap<LineCost, double>;

void charge_site(const Site& site, const SiteTraffic& traffic, LineCosts& costs) {
  const auto& counts = site.counts;
  costs[LineCost::dram_bytes] += traffic.dram_read_bytes + traffic.dram_written_bytes;
  if (site.direction == Direction::atomic) {
    costs[LineCost::atomics] += site.space == Space::shared ? counts[Count::wavefronts] : counts[Count::passes];
  } else if (site.space == Space::shared) {
    costs[LineCost::bank_conflicts] += counts[Count::wavefronts] - counts[Count::fewest_wavefronts];
  } else if (site.space == Space::local) {
    costs[LineCost::local_sectors] += counts[Count::sectors];
  } else if (site.space == Space::global) {
    costs[LineCost::excess_sectors] +=
        counts[Count::sectors] - std::max(counts[Count::requests], counts[Count::useful_bytes] / kSectorBytes);
  }
}

// By place, with one more for the instructions that have none.
std::vector<LineCosts> costs_by_place(const LaunchRun& run) {
  const Program& program = run.program;
  std::vector<LineCosts> places(program.places.size() + 1);
  const auto of = [&](int instruction) -> LineCosts& {
    const int place = program.instructions[instruction].place;
    return place < 0 ? places.back() : places[place];
  };
  std::vector<double> block_sizes(program.basic_blocks.size());
  for (int at = 0; at < std::ssize(program.instructions); ++at) {
    const Cost& cost = run.cost(at);
    LineCosts& costs = of(at);
    costs[LineCost::instructions] += run.issues(at) * cost.issued();
    costs[LineCost::fp64] += run.issues(at) * (cost.counts[Port::fp64] + cost.counts[Port::wide_conversion]);
    costs[LineCost::special] += run.issues(at) * cost.counts[Port::special];
    costs[LineCost::memory_wait] += run.lifetimes.memory_waits[at];
    costs[LineCost::barrier_wait] += run.lifetimes.barrier_waits[at];
    if (run.lowering.basic_blocks[program.basic_block_of[at]].predicated_in < 0)
      block_sizes[program.basic_block_of[at]] += cost.issued();
  }
  for (const auto& [key, lanes] : run.sample.tally.idle_lanes)
    of(key.first)[LineCost::idle_lanes] += lanes * block_sizes[key.second];
  for (std::size_t site = 0; site < run.traffic.size(); ++site)
    charge_site(run.sample.tally.sites[site], run.traffic[site], of(run.sample.tally.sites[site].instruction));
  places.pop_back();
  return places;
}

// Enough of the other lines that ran for the leaders to be read among them.
void add_busiest(const std::vector<LineCosts>& places, std::set<std::size_t>& chosen) {
  constexpr std::size_t most_lines = 30;
  std::multimap<double, std::size_t, std::greater<>> by_instructions;
  for (std::size_t place = 0; place < places.size(); ++place)
    by_instructions.emplace(places[place][LineCost::instructions], place);
  for (const auto& [instructions, place] : by_instructions) {
    if (instructions > 0 && chosen.size() < most_lines) chosen.insert(place);
  }
}

}  // namespace

std::vector<SimulatedLine> costliest_lines(const LaunchRun& run) {
  const std::vector<LineCosts> places = costs_by_place(run);
  std::set<std::size_t> leaders;
  for (const LineCost cost : all_of<LineCost>()) {
    const auto most =
        std::max_element(places.begin(), places.end(), [&](const auto& a, const auto& b) { return a[cost] < b[cost]; });
    if (most != places.end() && (*most)[cost] > 0) leaders.insert(most - places.begin());
  }
  add_busiest(places, leaders);
  std::vector<LineStalls> quoted;
  for (const std::size_t place : leaders)
    quoted.push_back({run.program.places[place].file, run.program.places[place].line});
  add_source_text(quoted);
  std::vector<SimulatedLine> lines;
  for (const std::size_t place : leaders) {
    const LineStalls& line = quoted[lines.size()];
    lines.push_back({line.file, line.line, line.source, places[place]});
  }
  return lines;
}

}  // namespace warpbound::sim

#pragma once

#include "analyzer/simulator/timing/timeline.hpp"
#include "models/data/simulation.hpp"

namespace warpbound::sim {

// All that the stages found, from which the facts are read off.
struct LaunchRun {
  const Program& program;
  const Lowering& lowering;
  const Hardware& hardware;
  const Sample& sample;
  const std::vector<SiteTraffic>& traffic;
  const LaunchTimes& times;
  const Lifetimes& lifetimes;
  double spill_instructions = 0;

  // How often warps issue it.
  [[nodiscard]] double issues(int instruction) const {
    return issues_of(lowering, sample.tally, program.basic_block_of[instruction]);
  }
  [[nodiscard]] const Cost& cost(int instruction) const { return lowering.instructions[instruction].cost; }
};

// Their shares refer to a duration that no unit comes near, until the model has solved for the time.
Counters counters_of(const LaunchRun& run);

// The lines of source that lead in some cost.
std::vector<SimulatedLine> costliest_lines(const LaunchRun& run);

// What was assumed, and how far that lowers the trust.
void add_assumptions(const LaunchRun& run, Simulation& simulation);

}  // namespace warpbound::sim

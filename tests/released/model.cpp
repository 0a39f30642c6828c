#include <cmath>

#include "models/assessment.hpp"
#include "models/ceilings.hpp"
#include "models/demand.hpp"
#include "models/experiments.hpp"
#include "models/findings.hpp"
#include "models/littles_law.hpp"
#include "models/reduction.hpp"
#include "models/remedies.hpp"
#include "models/roofline.hpp"
#include "models/sanity.hpp"
#include "models/solver.hpp"
#include "models/verdict.hpp"
#include "models/what_if.hpp"
#include "user.hpp"

using namespace warpbound;

namespace {

static_assert(unit_of(Pipe::tensor) == Unit::tensor && in_sm(Unit::l1_shared) && in_memory_system(Unit::l2) &&
              executes_instructions(Unit::issue));

void use_solver(const Subject& subject, const Demand& demand) {
  const Ceilings& device = subject.device;
  CHECK(device.dram_gb_per_s(1) > 3000 && device.dram_latency_growth(0.5, 1, 4) > 0);
  CHECK(predicted_time_us(demand, device, 1) > predicted_time_us(demand, device, 8) + kLaunchOverheadUs);
  CHECK(sensitivity(demand, device, 3, Unit::dram) < 0.5 && unit_label(Unit::dram) == "DRAM");
  CHECK(std::abs(predicted_time_us(reconciled(demand, device, 3, 600, 0.1), device, 3) - 600) < 6);
  CHECK(moved(demand, device, device)->busiest() == demand.busiest());
  CHECK(bare_demand(subject).blocks == subject.blocks && turnaround_cycles(8) > 0 && round_trip_cycles(700, 4) > 700);

  Demand changed = regridded(demand, demand.blocks / 2);
  changed.scale_sm_units(0.5);
  scale_memory_wait(changed, 0.5);
  scale_wait(changed, changed.turnaround, 0.5);
  CHECK(speedup_of(subject, demand, changed, 3) > kWorthwhileSpeedup);
}

void use_remedies(const Patient& patient) {
  const std::optional<Remedy> wider = widen_loads(patient);
  CHECK(wider && wider->id == "bytes_in_flight" && wider->message.starts_with("Load 16 bytes"));
  CHECK(fill_tail_wave(patient)->id == "tail_wave");
  for (const auto examine :
       {enlarge_grid, merge_short_blocks, fill_partial_warps, coalesce, avoid_bank_conflicts, avoid_local_memory,
        stop_thrashing, converge_warps, thin_out_barriers, use_single_precision}) {
    CHECK(!examine(patient));
  }
  CHECK(!findings_of(patient.subject, patient.reduction, patient.assessment).at(0).message.empty());
}

}  // namespace

void use_model() {
  const DeviceProfile profile = hopper();
  Observation copy = counted_copy();
  Assessment assessment = assess(copy, &profile);
  CHECK(assessment.bottleneck.verdict == Verdict::latency && assessment.bottleneck.basis == Basis::counters);

  const Subject subject{copy, profile, ceilings_of(profile), *block_needs(copy, profile.limits()), 1 << 18, 3};
  const Reduction reduction = *reduce_counters(subject);
  CHECK(subject.wave_blocks() == 396 && subject.resident_blocks() == 3 && !reads_in_bulk(copy.counters));
  CHECK(!reduce_description(subject).caveats.at(0).empty());

  const LittlesLaw law = littles_law_of(subject, reduction, assessment.occupancy);
  CHECK(law.bytes_in_flight_per_sm < device_needs(profile, assessment.occupancy, 1).bytes_needed_per_sm);
  CHECK(modelled_bytes_in_flight(subject.device, 1, 0.5) > 0 && !executed_flops(copy.counters));
  CHECK(utilization_of(reduction)[Unit::dram] < 0.5 && roofline_of(subject, reduction).dram_gb_per_s > 1000);
  CHECK(judge(subject, reduction, law).evidence == assessment.bottleneck.evidence);
  CHECK(bound_by(Unit::l2).limiter == Limiter::l2 && limiter_phrase(Limiter::l2) == "L2");

  CHECK(scaled_time_us(subject, reduction, 2) == 240);
  CHECK(best_occupancy_step(subject, reduction.demand, assessment.occupancy)->change.starts_with("Cap registers"));
  CHECK(what_if_of(subject, reduction, assessment.occupancy, {}).advice == assessment.what_if.advice);
  use_solver(subject, reduction.demand);
  use_remedies({subject, reduction, assessment});

  copy.experiments = {{3, 132, 480}, {2, 132, 720}};
  predict_experiments(subject, reduction, copy.experiments);
  apply_experiments(subject, assessment);
  CHECK(copy.experiments[1].predicted_time_us > 480 && assessment.bottleneck.basis == Basis::experiment);
  copy.matches_reference = false;
  add_sanity_checks(subject, assessment);
  CHECK(assessment.findings.at(0).id == "output_differs" && !assessment.findings[0].message.empty());
}

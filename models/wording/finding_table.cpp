#include "models/wording/finding_table.hpp"

#include <cmath>

#include "models/advice/instruction_faults.hpp"
#include "models/advice/memory_faults.hpp"
#include "models/advice/sanity.hpp"
#include "models/advice/shape_faults.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/wording/what_if_text.hpp"

namespace warpbound {
namespace {

using Sentences = std::vector<std::string>;

// `sentence` takes the fault's figures, and the subject too if it needs that.
template <class Figures, class Sentence>
RemedyKind remedy(std::string_view id, Diagnosed<Figures> (*find)(const Patient&), Sentence sentence) {
  return {id, [=](const Patient& patient) -> std::optional<Prescription> {
            Diagnosed<Figures> fault = find(patient);
            if (!fault) return std::nullopt;
            if constexpr (std::is_invocable_v<Sentence, Figures>) {
              return Prescription{sentence(fault->figures), std::move(fault->treatment)};
            } else {
              return Prescription{sentence(fault->figures, patient.subject), std::move(fault->treatment)};
            }
          }};
}

WarningKind discrepancy(std::string_view id, Severity severity, std::optional<Discrepancy> (*find)(const Subject&),
                        std::string (*sentence)(Discrepancy)) {
  return {id, severity, [=](const Subject& subject, const Bottleneck&) {
            const std::optional<Discrepancy> found = find(subject);
            return found ? Sentences{sentence(*found)} : Sentences{};
          }};
}

std::string waste_text(WastedSectors waste) {
  return concat("A warp's ", waste.by_stores ? "store" : "load", " touches ", number_text(waste.touched),
                " sectors where ", number_text(waste.needed), " would do. ");
}

std::string above_peak_sentence(Discrepancy rates, std::string_view unit) {
  return concat("The declared work would be ", rate_text(rates.found, unit), ", above the hardware's ",
                rate_text(rates.expected, unit),
                ". The count is wrong, a cache serves it, or the compiler dropped work.");
}

}  // namespace

const std::vector<RemedyKind>& remedy_kinds() {
  static const std::vector<RemedyKind> kinds{
      remedy("small_grid", find_small_grid,
             [](SmallGrid grid) {
               return concat("The grid has ", plural(grid.blocks, "block"), " and the GPU holds ",
                             count_text(grid.wave_blocks), ". Split the work over that many.");
             }),
      remedy("tail_wave", find_tail_wave,
             [](TailWave tail) {
               return concat("The last of ", plural(tail.full_waves + 1, "wave"), " has only ",
                             count_text(tail.tail_blocks), " of ", plural(tail.wave_blocks, "block"),
                             ". Spread the work over ", plural(tail.full_waves * tail.wave_blocks, "block"),
                             ", or over many smaller ones.");
             }),
      remedy("block_launch", find_short_blocks,
             [](ShortBlocks blocks) {
               return "Blocks end sooner than new ones can start. " +
                      (blocks.by_more_threads
                           ? concat("Use ", blocks.factor * blocks.threads, " threads per block instead of ",
                                    blocks.threads, ".")
                           : concat("Give each thread ", blocks.factor, " times the work, in a loop."));
             }),
      remedy("block_size", find_partial_warps,
             [](PartialWarps warps) {
               return concat("Blocks of ", plural(warps.threads, "thread"), " leave ", percent_text(warps.idle_share),
                             " of their warps' lanes idle. Use a multiple of 32, such as ", warps.whole_threads, ".");
             }),
      remedy("bytes_in_flight", find_few_loads_in_flight,
             [](FewLoadsInFlight few) -> std::string {
               if (!few.bytes_per_thread) return "Keep twice as many independent loads in flight in each thread.";
               return concat("Load 16 bytes per thread instead of ", number_text(*few.bytes_per_thread),
                             ", or issue several loads before using the first.");
             }),
      remedy("misaligned", find_misalignment,
             [](WastedSectors waste) { return waste_text(waste) + "Start each warp's access on a 32-byte boundary."; }),
      remedy("uncoalesced", find_scattered_access,
             [](WastedSectors waste) {
               return waste_text(waste) + "Let neighbouring threads access neighbouring addresses.";
             }),
      remedy("bank_conflicts", find_bank_conflicts,
             [](BankConflicts conflicts) {
               return concat(
                   percent_text(conflicts.share_of_cycles),
                   " of shared memory's cycles go to bank conflicts. Pad each row by one element, or swizzle.");
             }),
      remedy("local_memory", find_local_memory,
             [](LocalMemory local) {
               return concat(
                   percent_text(local.share_of_sectors), " of the sectors are local memory. ",
                   local.spilled_bytes > 0
                       ? concat("The kernel spills ", plural(local.spilled_bytes, "byte"), ": allow it more registers.")
                       : "Index arrays with constants, move them to shared memory, or allow more registers.");
             }),
      remedy("cache_thrashing", find_thrashing,
             [](Thrashing thrashing) {
               return concat("DRAM moves ", bytes_text(thrashing.moved_bytes), " for ",
                             bytes_text(thrashing.data_bytes),
                             " of data: the resident blocks evict each other's from cache. Try fewer blocks per "
                             "SM, or tile the work.");
             }),
      remedy("divergence", find_divergence,
             [](Divergence divergence) {
               return concat("An instruction has ", number_text(divergence.active_threads),
                             " of a warp's 32 threads active. Make neighbouring threads take the same branches.");
             }),
      remedy("barriers", find_barrier_waits,
             [](BarrierWaits waits) {
               return concat("Warps spend ", percent_text(waits.share_of_time),
                             " of their time at barriers. Use warp shuffles, double buffering or smaller blocks.");
             }),
      remedy("fp64", find_slow_doubles,
             [](SlowDoubles doubles) {
               return concat("FP64 is ", number_text(std::round(doubles.times_slower)),
                             " times slower than FP32 on this GPU. Use float, and look for literals such as 0.5 "
                             "that should be 0.5f.");
             }),
      remedy("occupancy", find_low_occupancy,
             [](const MoreBlocks& step, const Subject& subject) { return more_blocks_text(step, subject) + "."; }),
  };
  return kinds;
}

const std::vector<WarningKind>& warning_kinds() {
  using enum Severity;
  static const std::vector<WarningKind> kinds{
      discrepancy("above_peak", error, find_bytes_above_peak,
                  [](Discrepancy rates) { return above_peak_sentence(rates, "B"); }),
      discrepancy("above_peak", error, find_flops_above_peak,
                  [](Discrepancy rates) { return above_peak_sentence(rates, "FLOP"); }),
      {"non_finite_output", error,
       [](const Subject& subject, const Bottleneck&) {
         Sentences sentences;
         for (const BufferCheck& buffer : find_non_finite_outputs(subject))
           sentences.push_back(concat("The kernel wrote ", plural(buffer.non_finite_elements, "NaN or infinite value"),
                                      " to argument ", buffer.argument, "."));
         return sentences;
       }},
      {"untouched_output", warning,
       [](const Subject& subject, const Bottleneck&) -> Sentences {
         if (!leaves_buffers_untouched(subject)) return {};
         return {"No buffer changed. Check the arguments: the kernel may have returned early."};
       }},
      {"output_differs", error,
       [](const Subject& subject, const Bottleneck&) -> Sentences {
         if (subject.observation.matches_reference.value_or(true)) return {};
         return {"Its outputs differ from those of the sweep's first point."};
       }},
      discrepancy("declared_flops", warning, find_misdeclared_flops,
                  [](Discrepancy flops) {
                    return concat(number_text(flops.expected), " FLOPs were declared and ", number_text(flops.found),
                                  " executed.");
                  }),
      discrepancy("declared_bytes", warning, find_misdeclared_bytes,
                  [](Discrepancy bytes) {
                    return concat(bytes_text(bytes.expected), " were declared and DRAM moved ", bytes_text(bytes.found),
                                  ".");
                  }),
      {"fits_in_l2", info,
       [](const Subject& subject, const Bottleneck& bottleneck) -> Sentences {
         if (!is_flattered_by_l2(subject, bottleneck)) return {};
         return {concat("The ", bytes_text(buffer_bytes(subject.observation)),
                        " of buffers stay in L2 between launches. --cache cold measures them from DRAM.")};
       }},
      {"too_short", info,
       [](const Subject& subject, const Bottleneck&) -> Sentences {
         if (!is_too_short(subject)) return {};
         return {concat("At ", time_text(*subject.observation.time_us), ", launching is a large part of the time.")};
       }},
      discrepancy("throttled", info, find_throttling,
                  [](Discrepancy mhz) {
                    return concat("The SMs ran at ", number_text(mhz.found), " of ", number_text(mhz.expected),
                                  " MHz: power, heat or a profiler held the clock down.");
                  }),
  };
  return kinds;
}

}  // namespace warpbound

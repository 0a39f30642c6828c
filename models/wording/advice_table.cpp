#include <cmath>

#include "models/advice/atomic_faults.hpp"
#include "models/advice/authors.hpp"
#include "models/advice/capacity_faults.hpp"
#include "models/advice/instruction_faults.hpp"
#include "models/advice/kernel_kind.hpp"
#include "models/advice/memory_faults.hpp"
#include "models/advice/shape_faults.hpp"
#include "models/advice/tiling_faults.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/wording/finding_table.hpp"
#include "models/wording/what_if_text.hpp"

namespace warpbound {
namespace {

// What was seen, and the change in the terms of each kind of reader. With no change, a reader gets no finding.
struct Advice {
  std::string fact;
  std::string in_cuda;
  std::string in_triton;
  std::string for_caller;
  std::string change_in_results;
};

// "Try a tile of 128 x 256, num_warps=8 and num_stages=4."
std::string triton_values_text(const Suggestion& change) {
  std::vector<std::string> values;
  if (change.tile) {
    std::vector<std::string> sides;
    for (const int side : *change.tile) sides.push_back(std::to_string(side));
    values.push_back("a tile of " + join(sides, " x "));
  }
  if (change.tile_depth) values.push_back(concat("a depth (the block along K) of ", *change.tile_depth));
  if (change.split) values.push_back(concat("a split of each program's work into ", *change.split));
  if (change.work_factor) values.push_back(concat(*change.work_factor, " times the work for each program"));
  if (change.num_warps) values.push_back(concat("num_warps=", *change.num_warps));
  if (change.num_stages) values.push_back(concat("num_stages=", *change.num_stages));
  if (values.empty()) return "";
  const std::string last = values.back();
  values.pop_back();
  return concat("Try ", join(values, ", "), values.empty() ? "" : " and ", last, ".");
}

Recommendation recommend(const Advice& advice, const Observation& observation, Fix fix) {
  const Author author = author_of(observation);
  if (author == Author::library) fix.change = {};
  const std::string values = triton_values_text(fix.change);
  const std::string& change = author == Author::cuda      ? advice.in_cuda
                              : author == Author::library ? advice.for_caller
                              : values.empty()            ? advice.in_triton
                                                          : values;
  if (change.empty()) return {std::nullopt, fix};
  return Recommendation{std::string(trim(concat(advice.fact, " ", change, " ", advice.change_in_results))), fix,
                        !advice.change_in_results.empty()};
}

// `advice` takes the fault's figures, and the workload too if it needs that.
template <class Figures, class Wording>
AdviceRule rule(FindingId id, std::optional<Side> relieved, ShownBy shown_by,
                std::optional<Fault<Figures>> (*find)(const FindingContext&), Wording advice) {
  return {id, relieved, shown_by, [=](const FindingContext& context) -> std::optional<Recommendation> {
            std::optional<Fault<Figures>> fault = find(context);
            if (!fault) return std::nullopt;
            if constexpr (std::is_invocable_v<Wording, Figures>) {
              return recommend(advice(fault->figures), context.workload.observation, fault->fix);
            } else {
              return recommend(advice(fault->figures, context.workload), context.workload.observation, fault->fix);
            }
          }};
}

constexpr const char* kSumsReordered = "The order of additions changes, and so their rounding.";

Advice for_small_grid(SmallGrid grid) {
  return {concat("The grid has ", plural(grid.blocks, "block"), " and the GPU holds ",
                 grid.may_hold_more ? "at least " : "", count_text(grid.wave_blocks), "."),
          "Split the work over that many.", "Use smaller tiles, or split the reduction between programs.",
          "Give each call more work: batch several into one, or run them in parallel streams."};
}

Advice for_tail_wave(TailWave tail) {
  const std::string whole = plural(tail.full_waves * tail.wave_blocks, "block");
  return {tail.is_within_a_wave
              ? concat("The grid is uneven: ", count_text(tail.tail_blocks), " of the ", count_text(tail.wave_blocks),
                       " SMs get ", tail.full_waves + 1, " blocks, and the others ", tail.full_waves, ".")
              : concat("The last of ", plural(tail.full_waves + 1, "wave"), " has only ", count_text(tail.tail_blocks),
                       " of ", plural(tail.wave_blocks, "block"), "."),
          tail.has_tiles ? "Halve the tile." : concat("Spread the work over ", whole, ", or over many smaller ones."),
          tail.has_tiles ? "Halve the tile." : concat("Choose tile sizes that give ", whole, ", or many smaller ones."),
          "A slightly smaller or a much larger shape would fill its waves."};
}

Advice for_short_blocks(ShortBlocks blocks) {
  return {"Blocks end sooner than new ones can start.",
          blocks.by_more_threads
              ? concat("Use ", blocks.factor * blocks.threads, " threads per block instead of ", blocks.threads, ".")
              : concat("Give each thread ", blocks.factor, " times the work, in a loop."),
          concat("Make the tile ", blocks.factor, " times as large",
                 blocks.by_more_threads ? ", and num_warps too." : ".")};
}

Advice for_partial_warps(PartialWarps warps) {
  return {concat("Blocks of ", plural(warps.threads, "thread"), " leave ", percent_text(warps.idle_share),
                 " of their warps' lanes idle."),
          concat("Use a multiple of 32, such as ", warps.whole_threads, ".")};
}

Advice for_few_loads(FewLoadsInFlight few) {
  if (!few.bytes_per_thread)
    return {"Too few loads are in flight.", "Give each thread twice as many independent ones.",
            "Raise num_stages, or double the tile for the same num_warps."};
  // It is a mean, and a load whose address the warp shares brings each thread only a part of a word.
  return {concat("A load fetches about ", plural(std::llround(*few.bytes_per_thread), "byte"), " per thread."),
          "Load 16, or issue several loads before using the first.",
          few.lacks_alignment
              ? "Triton loads more only where sizes, strides and addresses are multiples of 16: pad them."
              : "Use a larger tile or fewer num_warps, with rows that are multiples of 16.",
          "Contiguous, aligned inputs of one type and shape may get a kernel that loads 16; or fuse it with its "
          "neighbours."};
}

Advice for_unaligned_input(UnalignedInput input) {
  return {"An input of the product is loaded element by element, and so not fetched ahead.", "",
          concat("Pad its sizes and strides to multiples of 16, and let its last axis be contiguous.",
                 input.lacks_tensor_maps ? " Before Hopper, load through pointers and not descriptors." : "")};
}

std::string waste_text(WastedSectors waste) {
  return concat("A warp's ", waste.by_stores ? "store" : "load", " touches ", number_text(waste.touched),
                " sectors where ", number_text(waste.needed), " would do.");
}

Advice for_misalignment(WastedSectors waste) {
  const char* const by_padding = "Pad rows, and start slices, at multiples of 32 bytes.";
  return {waste_text(waste), "Start each warp's access on a 32-byte boundary.", by_padding, by_padding};
}

Advice for_scattered_access(WastedSectors waste) {
  return {waste_text(waste),
          waste.fills_padded_rows ? "cp.async does that into padded rows: swizzle the tile instead of padding it."
          : waste.is_bulk         ? "Widen the rows of the tensor map's box, to 128 bytes with a swizzle."
                                  : "Let neighbouring threads access neighbouring addresses.",
          "Let neighbours on the tile's last axis be neighbours in memory, and pad sizes, strides and the bounds of "
          "masks to multiples of 16.",
          "Keep the tensor in the layout in which it is walked, with rows that are multiples of 16 bytes; or sort the "
          "indices."};
}

Advice for_bank_conflicts(const BankConflicts& conflicts) {
  const std::optional<LineAccess>& access = conflicts.access;
  return {
      access
          ? concat("Bank conflicts make a warp's ", access->is_store ? "store to" : "load from", " shared memory take ",
                   number_text(access->taken), " turns where ", number_text(access->needed), " would do.")
          : concat(percent_text(conflicts.share_of_cycles), " of shared memory's cycles go to bank conflicts."),
      conflicts.loads_matrices ? "Pad each row by 16 bytes, which keeps it aligned for the matrix loads, or swizzle."
                               : "Pad each row by one element, but at least 4 bytes, or swizzle.",
      conflicts.transposes_input ? "The tensor cores transpose only 16-bit inputs, and Triton does it for them here. "
                                   "Make both inputs contiguous along K, as b.t().contiguous().t() does."
                                 : "Try other tile sizes, and avoid transposing inside the kernel."};
}

Advice for_constants(ConstantsByLane constants) {
  return {concat("A warp reads ", number_text(constants.addresses),
                 " different addresses of constant memory, which serves one at a time."),
          "Copy the table to shared memory, or keep it in global memory."};
}

Advice for_local_memory(LocalMemory local) {
  if (local.copies_argument) {
    return {"Each thread copies a by-value argument to local memory, because its address is taken.",
            "Declare the parameter const __grid_constant__, or pass a pointer."};
  }
  return {local.tile_overflows ? "The tile's sums do not fit in its threads' registers, so it spills."
          : local.was_counted
              ? concat(percent_text(local.share_of_sectors), " of the sectors are local memory.")
              : "Most of its loads are not of global memory, so they are likely of spills or a local array.",
          local.has_all_registers && !local.is_indexed
              ? "A thread can have no more registers, so give each fewer values to hold, and the block more threads."
          : local.spilled_bytes > 0
              ? concat("The kernel spills ", plural(local.spilled_bytes, "byte"), ": allow it more registers.")
          : local.is_indexed ? "Move the array to shared memory, with a column for each thread."
                             : "Index arrays with constants, move them to shared memory, or allow more registers.",
          "The tile does not fit in registers: make it smaller, and loop over the rest."};
}

Advice for_thrashing(Thrashing thrashing) {
  return {concat("DRAM moves ", bytes_text(thrashing.moved_bytes), " where ", bytes_text(thrashing.data_bytes),
                 " would do: the resident blocks evict each other's from cache."),
          "Try fewer blocks per SM, or tile the work.",
          "Read each row once, order the programs so that neighbours share their inputs, or raise num_warps so that "
          "fewer are resident.",
          "Shorter rows or a narrower type would stay in cache."};
}

Advice for_divergence(Divergence divergence) {
  return {concat("An instruction has ", number_text(divergence.active_threads), " of a warp's 32 threads active."),
          "Make neighbouring threads take the same branches."};
}

Advice for_barriers(BarrierWaits waits, const Workload& workload) {
  const std::string fact = concat("Warps spend ", percent_text(waits.share_of_time), " of their time at barriers");
  const char* const in_triton = has_dot(workload) ? "Try fewer num_warps, or more num_stages." : "Try fewer num_warps.";
  if (!waits.is_tree) return {fact + ".", "Use warp shuffles, double buffering or smaller blocks.", in_triton};
  return {fact + ", in a reduction through shared memory.",
          "Reduce each warp with shuffles, and then the warps' results after one barrier.", in_triton, "",
          kSumsReordered};
}

Advice for_doubles(SlowDoubles doubles) {
  const char* const precision = "The results then have a float's precision.";
  if (doubles.converts) {
    return {"Floats are converted to double and back.",
            "Write literals such as 0.5 as 0.5f, and call the float functions.",
            "Keep constants and arguments in tl.float32.", "", precision};
  }
  return {concat("FP64 is ", number_text(std::round(doubles.times_slower)), " times slower than FP32 on this GPU."),
          "Use float, and look for literals such as 0.5 that should be 0.5f.", "Use tl.float32.", "Pass 32-bit floats.",
          precision};
}

Advice for_exact_math(ExactMath math) {
  return {concat("It runs ", number_text(std::round(math.instructions_each)),
                 " instructions for each special function, as exact sinf, expf, logf and division do."),
          "If it calls those, use __sinf and the like, or --use_fast_math.",
          "If it calls libdevice, use tl.exp2 and the fast_ functions.", "",
          "The results lose some bits, and more for large arguments."};
}

Advice for_atomics_of_threads(CollidingAtomics atomics) {
  if (atomics.on_one_address && !atomics.were_counted) {
    return {"Atomics queue at one address.", "Reduce within each block first, and let one of its threads do the rest.",
            "Reduce with tl.sum before tl.atomic_add, over a larger tile.", "Use a reduction instead.", kSumsReordered};
  }
  if (!atomics.on_one_address) {
    return {"Atomics queue at a few addresses.",
            "Let each block add into a copy in shared memory first, in a loop over far more items than the copy has.",
            "Reduce within the program before tl.atomic_add.", "Sort or sum the values for each index first.",
            kSumsReordered};
  }
  return {"Every thread's atomic queues at one address.",
          "Reduce each warp with shuffles first; reducing the whole block gains more still.",
          "Reduce with tl.sum before tl.atomic_add.", "Use a reduction instead.", kSumsReordered};
}

Advice for_atomics_of_warps(CollidingAtomics atomics) {
  return {concat("The warps' atomics queue at ", atomics.on_one_address ? "one address." : "a few addresses."),
          "Combine them in shared memory first, and let one warp of each block do the rest.",
          "Give each program a larger tile.", "", kSumsReordered};
}

Advice for_atomics_within_warps(AtomicsWithinWarps atomics) {
  return {concat("The atomics of ", number_text(std::round(atomics.threads)),
                 " threads of a warp go to one address, and pass one at a time."),
          "Add their values with shuffles first, and let one thread do the atomic.",
          "Reduce with tl.sum before tl.atomic_add.", "", kSumsReordered};
}

Advice for_shared_atomics(AtomicsWithinWarps atomics) {
  return {concat("A warp's atomic in shared memory takes ", number_text(atomics.threads),
                 " turns, as its threads collide."),
          "Keep several copies of the sums, chosen by lane, and add them up at the end.", "", "", kSumsReordered};
}

Advice for_divisions(Divisions divisions) {
  return {
      concat(percent_text(divisions.share_of_instructions), " of the instructions divide integers by a variable."),
      "Make the divisor a constant, take the indices from the grid's axes, or multiply by a reciprocal that the host "
      "has prepared.",
      "Make the divisor a tl.constexpr."};
}

Advice for_frequent_atomics(FrequentAtomics atomics) {
  return {concat("Atomics keep L2's units for them ", percent_text(atomics.busy_share), " busy."),
          "Let each block take more of the work, and sum it in registers or shared memory before it adds.",
          "Let each program take more of the work, and sum it before tl.atomic_add.", "", kSumsReordered};
}

Advice for_rereading(Rereading reading, const Workload& workload) {
  const std::vector<int> tile = workload.observation.tiling.value_or(Tiling{}).tile;
  const std::string times = concat(reading.tile_growth, " times");
  return {concat("Each byte passes through ", reading.level == Unit::l2 ? "L2" : "L1 or shared memory", " about ",
                 count_text(std::llround(reading.passes)), " times",
                 tile.size() == 2 ? concat(", because the tile is ", tile[0], " x ", tile[1], ".") : "."),
          workload.needs.tensor_memory
              ? "Double the tile: take more columns of tensor memory, or let two blocks share it with cta_group::2."
          : !reading.has_tiles ? concat("Let each thread compute ", times,
                                        " as many neighbouring outputs, and use each loaded value for all of them; or "
                                        "tile the inputs in shared memory.")
          : reading.level == Unit::l2
              ? concat("Let each block compute ", times, " as many outputs, in a tile as near to square as fits.")
              : concat("Let each thread compute ", times, " as many outputs, in a square of registers."),
          concat("Make the output tile ", times,
                 " as large, and as near to square as fits. Raise num_warps only if it spills.")};
}

Advice for_shallow_pipeline(ShallowPipeline pipeline) {
  return {
      concat("Loads and arithmetic alternate: a block waits for its next tile for ",
             percent_text(pipeline.waiting_share), " of its life."),
      pipeline.is_shared_full
          ? "Shared memory is full, so split it into more stages of less depth, and fetch them ahead."
          : concat(
                "Fetch tiles ahead into one more buffer in shared memory than it has now (two are double buffering), ",
                pipeline.has_async_copies ? "with cp.async." : "by way of registers."),
      "Raise num_stages."};
}

Advice for_thin_iterations(ThinIterations loop) {
  return {concat("Each round loads ", plural(std::llround(loop.bytes_per_thread), "byte"), " per thread, and about ",
                 percent_text(loop.overhead_share), " of the instructions combine the threads' results."),
          "Let each thread load 16 bytes and combine them by itself; in a reduction, combine the threads once, after "
          "the loop.",
          "Use a larger tile or fewer num_warps, so that each thread loads 16 bytes.", "", kSumsReordered};
}

Advice for_spare_threads(SpareThreads spare) {
  return {concat("The tile has ", plural(spare.parts, spare.are_rows ? "row" : "element"), " for ",
                 count_text(spare.threads), " threads, which repeat each other's work.")};
}

Advice for_shallow_tiles(ShallowTiles tiles) {
  return {concat("Each round of the loop takes only ", tiles.row_bytes,
                 " bytes of a row, and pays for a barrier and a wait.")};
}

Advice for_occupancy(const MoreBlocks& step, const Workload& workload) {
  if (has_dot(workload)) {
    return {concat("With less shared memory an SM would hold ", step.blocks_per_sm,
                   " blocks, which hide each other's waits."),
            "", more_blocks_text(step, workload) + "."};
  }
  const std::string change = more_blocks_text(step, workload) + ".";
  return {"", change, change};
}

}  // namespace

const std::vector<AdviceRule>& advice_rules() {
  using enum Side;
  using enum ShownBy;
  static const std::vector<AdviceRule> rules{
      rule(FindingId::small_grid, latency, shape, find_small_grid, for_small_grid),
      // A last wave that is nearly empty leaves the time flat on fewer SMs, whatever limits the full ones.
      rule(FindingId::tail_wave, std::nullopt, shape, find_tail_wave, for_tail_wave),
      rule(FindingId::block_launch, latency, run, find_short_blocks, for_short_blocks),
      rule(FindingId::block_size, sm, shape, find_partial_warps, for_partial_warps),
      rule(FindingId::bytes_in_flight, latency, run, find_few_loads_in_flight, for_few_loads),
      rule(FindingId::misaligned, std::nullopt, run, find_unaligned_input, for_unaligned_input),
      rule(FindingId::misaligned, memory_system, run, find_misalignment, for_misalignment),
      rule(FindingId::uncoalesced, memory_system, run, find_scattered_access, for_scattered_access),
      rule(FindingId::bank_conflicts, sm, run, find_bank_conflicts, for_bank_conflicts),
      rule(FindingId::constant_memory, sm, run, find_constants_by_lane, for_constants),
      rule(FindingId::local_memory, memory_system, run, find_local_memory, for_local_memory),
      rule(FindingId::cache_thrashing, memory_system, run, find_thrashing, for_thrashing),
      rule(FindingId::divergence, sm, run, find_divergence, for_divergence),
      rule(FindingId::barriers, latency, run, find_barrier_waits, for_barriers),
      rule(FindingId::fp64, sm, run, find_slow_doubles, for_doubles),
      rule(FindingId::integer_division, sm, run, find_divisions, for_divisions),
      rule(FindingId::exact_math, sm, run, find_exact_math, for_exact_math),
      rule(FindingId::atomics, memory_system, run, find_atomics_of_threads, for_atomics_of_threads),
      rule(FindingId::atomics, memory_system, run, find_atomics_within_warps, for_atomics_within_warps),
      rule(FindingId::atomics, memory_system, run, find_frequent_atomics, for_frequent_atomics),
      rule(FindingId::atomics, sm, run, find_shared_atomics, for_shared_atomics),
      rule(FindingId::warp_atomics, memory_system, run, find_atomics_of_warps, for_atomics_of_warps),
      rule(FindingId::reuse, memory_system, run, find_rereading, for_rereading),
      rule(FindingId::pipeline_depth, latency, run, find_shallow_pipeline, for_shallow_pipeline),
      rule(FindingId::work_per_thread, sm, run, find_thin_iterations, for_thin_iterations),
      rule(FindingId::work_per_thread, sm, shape, find_spare_threads, for_spare_threads),
      rule(FindingId::work_per_thread, sm, run, find_shallow_tiles, for_shallow_tiles),
      rule(FindingId::occupancy, latency, shape, find_low_occupancy, for_occupancy),
  };
  return rules;
}

std::optional<Finding> tensor_cores_finding(const FindingContext& context) {
  const std::optional<IdleTensorCores> idle = find_idle_tensor_cores(context);
  if (!idle) return std::nullopt;
  const Advice advice{
      concat("It looks like a matrix product, and the tensor cores multiply 16-bit inputs ",
             number_text(std::round(idle->times_faster)), " times as fast as the FP32 pipe."),
      concat("Use them through wmma or a library, with half", idle->has_tf32 ? ", bfloat16 or TF32" : "", " inputs."),
      idle->has_tf32 ? concat("Use tl.dot, on 16-bit inputs or with input_precision=\"tf32\"",
                              idle->needs_k_major ? ", which needs both inputs contiguous along K." : ".")
                     : "",
      concat("Pass 16-bit inputs", idle->has_tf32 ? ", or allow TF32." : "."),
      "Inputs of 32 bits then lose precision."};
  const std::optional<std::string> message = recommend(advice, context.workload.observation, {}).message;
  if (!message) return std::nullopt;
  return Finding{.id = FindingId::tensor_cores, .message = *message, .changes_results = true};
}

std::vector<Finding> findings_in(const Observation& observation) {
  const Counters& counters = observation.known_counters();
  std::vector<Finding> findings;
  const auto add = [&](FindingId id, const Advice& advice) {
    if (const auto message = recommend(advice, observation, {}).message)
      findings.push_back({id, Severity::info, *message});
  };
  if (const std::optional<WastedSectors> waste = wasted_sectors_in(counters)) {
    wastes_one_sector(*waste) ? add(FindingId::misaligned, for_misalignment(*waste))
                              : add(FindingId::uncoalesced, for_scattered_access(*waste));
  }
  if (const auto conflicts = bank_conflicts_in(counters))
    add(FindingId::bank_conflicts, for_bank_conflicts(*conflicts));
  return findings;
}

}  // namespace warpbound

#pragma once

#include "models/advice/fix.hpp"

// What kind of work a kernel does, as far as its counters show. It decides which cures apply.
namespace warpbound {

// Staging alone passes each byte through a level a few times.
constexpr double kManyPasses = 8;

// From this capability on, the tensor cores read their inputs from shared memory, and transpose only those of 16 bits.
constexpr int kFirstWithWarpGroupProducts = 90;

// It includes shuffles, which take the same path, but no bank conflicts.
double shared_bytes_moved(const Counters& counters);

// The bytes that pass through L2, and through L1 or shared memory, for each distinct one.
struct Passes {
  double l2 = 0;
  double l1 = 0;
};
Passes passes_of(const FindingContext& context);

// In a reduction most threads store nothing.
bool has_results_in_each_thread(const FindingContext& context);

// Products, stencils and pairwise forces use each input for several outputs; gathers and reductions do not.
bool multiplies_inputs(const FindingContext& context);

// Box filters, and products of integers or of sums and minima, read their neighbours' inputs straight from global
// memory. A gather from a small table rereads too, but is scattered.
bool reads_neighbours(const FindingContext& context, Unit level);

// Returns true for a Triton kernel with a tl.dot, which needs no guessing from counters.
bool has_dot(const Workload& workload);

// A norm multiplies its inputs too, but neither its blocks nor its threads share them.
bool multiplies_tiles(const FindingContext& context);

}  // namespace warpbound

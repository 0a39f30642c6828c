#include "models/wording/what_if_text.hpp"

#include <algorithm>
#include <cctype>

#include "models/advice/authors.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

std::string cut_text(const MoreBlocks::Cut& cut, int threads, int blocks) {
  if (!cut.most) return "raise the shared memory carveout";
  if (cut.resource == Resource::registers)
    return concat("cap registers at ", *cut.most, " with __launch_bounds__(", threads, ", ", blocks, ")");
  return cut.resource == Resource::barriers ? concat("use at most ", plural(*cut.most, "barrier"))
                                            : concat("cut shared memory to ", plural(*cut.most, "byte"));
}

std::string triton_cut_text(const MoreBlocks::Cut& cut) {
  const std::int64_t most = cut.most.value_or(0);
  if (cut.resource == Resource::registers)
    return concat("bring registers down to ", most, " with smaller tiles or more num_warps");
  return cut.most && cut.resource == Resource::shared_memory
             ? concat("bring shared memory down to ", plural(most, "byte"), " with fewer num_stages or smaller tiles")
             : "use fewer num_stages";
}

}  // namespace

std::string more_blocks_text(const MoreBlocks& step, const Workload& workload) {
  const int blocks = step.blocks_per_sm;
  std::vector<std::string> changes;
  const bool is_triton = author_of(workload.observation) == Author::triton;
  for (const MoreBlocks::Cut& cut : step.cuts)
    changes.push_back(is_triton ? triton_cut_text(cut) : cut_text(cut, workload.needs.threads, blocks));
  std::string text = join(changes, " and ");
  text[0] = static_cast<char>(std::toupper(text[0]));
  const bool is_next = blocks == workload.blocks_per_sm + 1 && blocks != 8 && blocks <= 10;
  return concat(text, " for ",
                is_next ? concat("a ", ordinal_text(blocks), " block") : plural(blocks, "block") + " per SM");
}

std::string advice_sentence(const MoreBlocks& step, const Workload& workload) {
  if (author_of(workload.observation) == Author::library) return "Its occupancy is the library's choice.";
  return concat(more_blocks_text(step, workload), ": ", speedup_text(step.speedup), ".");
}

std::string advice_sentence(const OccupancyOutlook& outlook) {
  using enum OccupancyOutlook::Reason;
  switch (outlook.reason) {
    case all_resident: return "More occupancy gains nothing: every block is already resident.";
    case sm_is_full: return "More occupancy is not possible: the SM is full.";
    case places_stay_empty:
      return concat("Registers and shared memory already allow full occupancy. Only ", percent_text(outlook.achieved),
                    " is achieved, since places stay empty as warps end and blocks are replaced.");
    case no_more_fit: return "The SM holds no more blocks of this size.";
    case no_gain: return "More occupancy gains nothing.";
    case spills_cost_the_gain:
      return concat("More occupancy would gain at most ", speedup_text(outlook.most_speedup),
                    ", and takes more registers or shared memory away than the kernel can spare.");
  }
  return "";
}

std::string stop_sentence(const Workload& workload, Limiter limiter, double time_over_floor) {
  const bool moves_data = limiter == Limiter::dram || limiter == Limiter::l2 || limiter == Limiter::l1_shared;
  const bool is_library = author_of(workload.observation) == Author::library;
  return concat("Within ", percent_text(std::max(0.01, time_over_floor - 1)), " of its floor: stop tuning. Only ",
                moves_data                   ? "moving fewer bytes"
                : limiter == Limiter::tensor ? "fewer or narrower products"
                : is_library                 ? "less work"
                                             : "fewer instructions",
                " would help",
                is_library && moves_data ? ", by a narrower type or by fusing it with its neighbours." : ".");
}

}  // namespace warpbound

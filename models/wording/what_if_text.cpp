#include "models/wording/what_if_text.hpp"

#include <cctype>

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

}  // namespace

std::string more_blocks_text(const MoreBlocks& step, const Subject& subject) {
  const int blocks = step.blocks_per_sm;
  std::vector<std::string> changes;
  for (const MoreBlocks::Cut& cut : step.cuts) changes.push_back(cut_text(cut, subject.needs.threads, blocks));
  std::string text = join(changes, " and ");
  text[0] = static_cast<char>(std::toupper(text[0]));
  const bool is_next = blocks == subject.blocks_per_sm + 1 && blocks != 8 && blocks <= 10;
  return concat(text, " for ",
                is_next ? concat("a ", ordinal_text(blocks), " block") : plural(blocks, "block") + " per SM");
}

std::string advice_sentence(const MoreBlocks& step, const Subject& subject) {
  return concat(more_blocks_text(step, subject), ": ", speedup_text(step.speedup), ".");
}

std::string advice_sentence(const OccupancyOutlook& outlook) {
  using enum OccupancyOutlook::Reason;
  switch (outlook.reason) {
    case all_resident: return "More occupancy gains nothing: every block is already resident.";
    case sm_is_full: return "More occupancy is not possible: the SM is full.";
    case no_more_fit: return "The SM holds no more blocks of this size.";
    case no_gain: return "More occupancy gains nothing.";
    case spills_cost_the_gain:
      return concat("More occupancy would gain at most ", speedup_text(outlook.most_speedup),
                    ", and the spills that it takes would cost that.");
  }
  return "";
}

}  // namespace warpbound

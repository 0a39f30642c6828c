#include "analyzer/simulator/facts/launch_run.hpp"
#include "models/base/strings.hpp"

namespace warpbound::sim {
namespace {

struct RemarkText {
  Remark remark;
  Trust trust;
  std::string_view sentence;  // with {what} for the opcode and {where} for its line
  bool is_gap = true;         // whether a slower kernel could hide behind it
};

constexpr RemarkText kRemarkTexts[]{
    {Remark::unset_value_steers, Trust::weak, "{what}"},
    {Remark::not_covered, Trust::weak,
     "The simulator does not cover {what} at {where}; it counts as one plain instruction."},
    {Remark::unknown_value_steers, Trust::weak,
     "The result of {what} at {where} is not known without a GPU, and an address or a branch depends on it."},
    {Remark::unknown_value_chooses, Trust::partial,
     "The result of {what} at {where} is not known without a GPU, and chooses among a few instructions of arithmetic."},
    {Remark::loop_cut, Trust::full, "The loop at {where} was cut short: the iterations that ran stand for the others.",
     false},
    {Remark::stores_skipped, Trust::partial,
     "The loop at {where} was cut short, although an address or a branch may depend on what it stores."},
    {Remark::barrier_not_reached, Trust::partial,
     "Some threads end without reaching the barrier at {where}, which CUDA leaves undefined. They count as arrived.",
     false},
    {Remark::barriers_differ, Trust::weak,
     "Not all threads reach the barrier at {where}: others wait at a different one, which CUDA leaves undefined."},
    {Remark::cluster, Trust::weak,
     "At {where}, {what} involves the cluster's other blocks; this block stands in for them."},
    {Remark::call_skipped, Trust::partial, "The time of {what} at {where} is left out."},
    {Remark::wait_skipped, Trust::partial,
     "At {where} a block waits for others. They are taken to be ready, and what they would have written is missing."},
    {Remark::system_fence, Trust::partial,
     "The time that the fence at {where} waits for the host and other GPUs is left out."},
    {Remark::others_decide, Trust::weak,
     "A decision rests on what {what} at {where} finds that another block has written, and so on the order of the "
     "blocks."},
    {Remark::sleep_skipped, Trust::partial, "The time that {what} at {where} sleeps is left out."},
};

}  // namespace

void add_assumptions(const LaunchRun& run, Simulation& simulation) {
  const auto assume = [&](Trust trust, std::string sentence, bool is_gap = false) {
    constexpr auto ranks = enum_ranks({Trust::none, Trust::weak, Trust::partial, Trust::full});
    if (ranks[trust] < ranks[simulation.trust]) simulation.trust = trust;
    if (is_gap) simulation.gaps.push_back(sentence);
    simulation.assumptions.push_back(std::move(sentence));
  };
  for (const RemarkText& text : kRemarkTexts) {
    for (const auto& [key, at] : run.sample.remarks) {
      if (key.first != text.remark) continue;
      const Instruction& in = run.program.instructions[at];
      const bool reads_special = !in.inputs.empty() && in.inputs[0].kind == SlotKind::specials;
      const std::string what = text.remark == Remark::unset_value_steers ? key.second
                               : text.remark == Remark::call_skipped ? (in.callee == "vprintf" ? "printf" : in.callee)
                               : reads_special                       ? run.program.specials[in.inputs[0].index]
                                                                     : in.opcode;
      assume(text.trust,
             replace_all(replace_all(std::string(text.sentence), "{where}", run.program.where(in)), "{what}", what),
             text.is_gap);
      if (!contains(text.sentence, "{what}")) break;
    }
  }
  if (run.spill_instructions > 0)
    assume(Trust::partial, "PTX does not show where the registers spill, so their traffic is an estimate.");
  if (run.sample.is_noisy || run.sample.may_miss_work)
    assume(Trust::partial, "The blocks differ much in their work, so those that ran stand for the grid only roughly.",
           run.sample.may_miss_work);
  if (const HiddenWork& hidden = run.sample.hidden; hidden.matters()) {
    assume(Trust::partial,
           concat("What is decided at ", run.program.where(run.program.instructions[hidden.instruction]),
                  " may lead to more work in ", hidden.is_in_other_blocks ? "blocks" : "iterations",
                  " that were not simulated, and they could not all be checked."),
           true);
  }
  if (const auto& reason = run.sample.unsurveyed)
    assume(Trust::partial, concat("The paths of the blocks that were not simulated could not be checked: ", *reason),
           true);
  if (run.sample.claims_work)
    assume(Trust::weak, "Blocks claim their work by atomics; it is taken to spread evenly over them.", true);
  if (const auto at = run.sample.retried_atomic)
    assume(Trust::weak,
           concat("Blocks run one at a time, so none waits for another at the compare-and-swap at ",
                  run.program.where(run.program.instructions[*at]), ". On a GPU, that may take most of the time."),
           true);
  if (!run.sample.knows_sharing)
    assume(Trust::partial, "Blocks are too long to compare with their neighbours, so reuse between them is a guess.");
  if (!run.hardware.knows_l2_size)
    assume(Trust::partial, "The profile gives no size for L2, so a small one is assumed.");
  if (!run.hardware.knows_tensor_rate && simulation.counters.or_zero(Counter::tensor_busy) > 0)
    assume(Trust::weak, "The profile gives no rate for the tensor pipe, so a modest one is assumed.");
}

}  // namespace warpbound::sim

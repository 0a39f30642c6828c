#pragma once

#include <span>

#include "models/loop/step_model.hpp"
#include "models/step_advice/step_view.hpp"

namespace warpbound {

// A good kernel reaches about these shares of DRAM's and of the tensor pipe's ceilings, and lasts at least this long.
constexpr double kGoodShareOfDram = 0.8;
constexpr double kGoodShareOfTensorPipe = 0.7;
constexpr double kShortestKernelUs = 2;

// A step as it would be after a change.
class ChangedStep {
 public:
  // The model is of the step without its stalls.
  ChangedStep(const StepView& view, const StepModel& model);

  // One launch of that time, or none for 0, does the work of these operations. It never takes longer than they did.
  void replace(const Operations& operations, double time_us);
  // There is one turn for each piece of the operation's work.
  std::span<Turn> turns_of(int operation);
  void drop_stalls() { stalls_us_ = 0; }
  [[nodiscard]] double speedup() const;

 private:
  const StepModel* model_;
  double time_us_;
  double stalls_us_;
  std::vector<Turn> turns_;
  std::vector<std::size_t> first_turns_;
};

// A change to a program.
struct Cure {
  FindingId id;
  std::string message;
  ChangedStep step;
  Operations blamed;  // It is put at the line of these that takes most time.
  bool changes_results = false;
};

struct CureContext {
  const StepView& view;
  const ChangedStep& unchanged;
  std::vector<Cure>& cures;
  Operations& taken;  // These have a better cure than fusing them.
};

// Each adds the cures of one kind. These need a device.
void cure_attention(const CureContext& context);
void cure_products(const CureContext& context);
void cure_slow_operators(const CureContext& context);
void cure_optimizer(const CureContext& context);
void cure_loops(const CureContext& context);
void cure_appending(const CureContext& context);
void cure_chains(const CureContext& context);
void cure_convolution_layout(const CureContext& context);
// `copies` are those that no chain takes in.
void cure_copies(const CureContext& context, const Operations& copies);
// These do not.
void cure_transfers(const CureContext& context);
void cure_waits(const CureContext& context);
void cure_launches(const CureContext& context);

// Calls `change` with each piece of work that `fits`, and its turn. Returns their operations.
template <class Fits, class Change>
Operations change_work(const StepView& view, ChangedStep& step, Fits fits, Change change) {
  Operations changed;
  for (int index = 0; index < view.size(); ++index) {
    for (std::size_t place = 0; place < view[index].work.size(); ++place) {
      const StepWork& work = view[index].work[place];
      Turn& turn = step.turns_of(index)[place];
      if (!fits(work, turn)) continue;
      change(work, turn);
      if (changed.empty() || changed.back() != index) changed.push_back(index);
    }
  }
  return changed;
}

// A function of the user's, by its file and name.
using UserFunction = std::pair<std::string_view, std::string_view>;
inline UserFunction function_of(const Caller& caller) { return {caller.file, caller.function}; }

// Groups operations by the user's function. Those with no line are left out.
std::vector<Operations> by_function(const StepView& view, const Operations& operations);
// Returns the caller of the line that has most of their time and of the gaps before them.
const Caller* costliest_caller(const StepView& view, const Operations& operations);

}  // namespace warpbound

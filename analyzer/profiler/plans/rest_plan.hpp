#pragma once

#include <deque>
#include <utility>

#include "models/loop/step_log.hpp"

namespace warpbound {

// Decides when a steady loop runs with tracing switched off. That shows what a step takes by itself, and costs a long
// loop little. A rest follows a model step, whose records stand for those that are not made. It ends at the first call
// that differs from the model's, so every launch is still counted.
class RestPlan {
 public:
  enum class Turn { traced, model, untraced };

  struct EndedRest {
    std::int64_t calls = 0;
    Rest rest;
  };

  // Without `rests_often` a loop has one short rest.
  explicit RestPlan(bool rests_often) : rests_often_(rests_often) {}

  // `fingerprint` is a hash of all that the call's records depend on.
  Turn add(std::uint64_t fingerprint, std::int64_t now_ns);
  // Returns the place in the model step of the call that was just added.
  [[nodiscard]] std::int64_t place() const { return calls_in_turn_ - 1; }
  // Ends a model step or a rest.
  void interrupt(std::int64_t now_ns);
  // The program does something new.
  void forget_loop();
  std::optional<EndedRest> take_ended() { return std::exchange(ended_, std::nullopt); }

  // `period` is about the calls of a step.
  [[nodiscard]] bool needs_review(std::int64_t period) const;
  void reviewed(const std::optional<StepLog::SteadyLoop>& loop, std::int64_t now_ns);
  [[nodiscard]] bool is_due(std::int64_t now_ns) const;
  void begin_model();

 private:
  void begin_rest(std::int64_t now_ns);
  void mark_part(std::int64_t now_ns);

  bool rests_often_;
  Turn turn_ = Turn::traced;
  std::deque<std::uint64_t> recent_;
  std::int64_t calls_in_turn_ = 0;
  std::int64_t calls_in_loop_ = 0;
  std::int64_t next_review_ = 0;
  std::optional<StepLog::SteadyLoop> loop_;
  std::int64_t loop_found_ns_ = 0;
  int whole_rests_ = 0;
  int failures_ = 0;  // in a row

  std::int64_t turn_began_ns_ = 0;
  std::int64_t part_began_ns_ = 0;
  std::int64_t part_steps_ = 1;
  std::int64_t planned_steps_ = 0;
  std::vector<double> host_steps_us_;
  std::optional<EndedRest> ended_;
};

}  // namespace warpbound

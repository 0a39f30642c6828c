#pragma once

#include <limits>
#include <set>

#include "analyzer/profiler/plans/launch_stream.hpp"
#include "analyzer/profiler/plans/launch_window_plan.hpp"
#include "analyzer/profiler/recorder/context_controller.hpp"

namespace warpbound {

// Measures a program whose launches cannot be repeated on demand. The GPU's counters serve one purpose at a time, and
// the state says which:
//
//   sampling         -> sampling_stalls   the program has settled into a loop with new kernels, and lines are wanted
//   sampling_stalls  -> sampling          the loop has come round, or a new kernel appears
//   sampling         -> preparing_passes  samples leave the verdicts of important kernels open
//   preparing_passes -> counting          the sampler has released the counters
//   preparing_passes -> sampling          a graph or a peer appears, or the GPU stays busy
//   counting         -> sampling          every pass is counted, counting fails, or a graph or a peer appears
//
// Where there is no sampler, `idle` takes the place of `sampling`. From there every kernel is counted if that is
// allowed, and stalls are sampled between two passes. Experiments need no counters and go on beside the states.
class ProgramController : public ContextController {
 public:
  ProgramController(const ProfileSettings& settings, Machine& machine, TraceCollector& collector, Handle context);

  Decision before_launch(LaunchCall& call, bool is_wanted, CallInfo& info) override;
  void before_graph(Handle graph, bool is_wanted, CallInfo& info) override;
  void work_was_launched() override;
  void before_capture() override;
  bool allows_rest() override;
  void finish(bool may_wait) override;

 private:
  enum class State { idle, sampling, sampling_stalls, preparing_passes, counting };

  // These choose the transitions, before each launch.
  void advance(GroupKey key, bool is_new, LaunchWindowPlan::Kind kind);
  void leave_finished_state(bool is_new);
  void enter_next_state(LaunchWindowPlan::Kind kind);

  // These make them. No other function changes the state.
  void begin_stalls();
  void end_stalls();
  void prepare_passes();
  void cancel_passes();
  void begin_counting_targets();
  void begin_counting_all();
  void end_counting();
  void resume_sampling();
  void drop_failed_sampler();

  [[nodiscard]] bool is_sampling() const { return state_ == State::sampling && !sampling_->has_failed(); }
  [[nodiscard]] double seconds_since_first() const;
  // Returns true if the program may end before work in the background would be of use.
  [[nodiscard]] bool may_end_soon() const;
  [[nodiscard]] bool is_worth_counting() const;
  [[nodiscard]] bool counts_frameworks() const;
  [[nodiscard]] LaunchWindowPlan::Kind kind_of(const LaunchRecord& launch, const CallInfo& info) const;
  void set_up_sampler_early();
  void offer_window(GroupKey key, bool is_new, LaunchWindowPlan::Kind kind);
  bool catch_up();
  void review_samples();

  State state_ = State::idle;
  LaunchStream stream_;
  std::set<GroupKey> in_small_loops_;  // These kernels are being benchmarked, so their verdicts are wanted.
  std::optional<std::int64_t> first_launch_ns_;
  std::int64_t launches_since_graph_ = std::numeric_limits<int>::max();

  LaunchWindowPlan launch_windows_;
  std::int64_t next_catch_up_ = 0;  // in launches since the last new kernel
  int reviewed_windows_ = 0;
  std::optional<UnsettledKernels> unsettled_;  // The last review found these, and they have not been counted since.

  bool has_kernel_without_stalls_ = false;
  std::int64_t stall_launches_left_ = 0;

  int counting_rounds_ = 0;
  std::set<std::uint64_t> tried_targets_;
  double counted_program_us_ = 0;  // all kernel time up to the last round of counting
};

}  // namespace warpbound

#pragma once

#include <limits>
#include <set>

#include "analyzer/profiler/plans/glimpse_plan.hpp"
#include "analyzer/profiler/plans/launch_stream.hpp"
#include "analyzer/profiler/recorder/context_counter.hpp"
#include "analyzer/profiler/recorder/director.hpp"
#include "analyzer/profiler/recorder/experimenter.hpp"
#include "analyzer/profiler/recorder/sampling_loop.hpp"

namespace warpbound {

// For a program that goes its own way. The GPU's counters serve one purpose at a time: they sample its units, and once
// the program repeats itself they sample its stalls if asked to, then count the kernels that are still open, and go
// back to sampling.
class ProgramDirector : public Director {
 public:
  ProgramDirector(const ProfileSettings& settings, Machine& machine, Ledger& ledger, Handle context);

  Decision before_launch(LaunchCall& call, bool is_wanted, CallNote& note) override;
  void after_launch(const LaunchCall& call, bool failed) override;
  void before_graph(Handle graph, bool is_wanted, CallNote& note) override;
  void work_was_launched() override;
  void before_capture() override;
  void finish(bool may_wait) override;

 private:
  [[nodiscard]] double seconds_since_first() const;
  [[nodiscard]] bool is_sampling() const {
    return sampling_ && !sampling_->has_failed() && !counter_ && !stalls_ && !is_counting_due_;
  }

  // Whether the program may end before work in the background would be of use.
  [[nodiscard]] bool is_hasty() const;
  [[nodiscard]] bool is_worth_counting() const;
  void resume_sampling();
  void note_sampling_failure();
  void steer(GroupKey key, bool is_new, GlimpsePlan::Size size);
  void offer_window(GroupKey key, bool is_new, GlimpsePlan::Size size);
  bool catch_up();
  void review_samples();
  void begin_stalls();
  void end_stalls();
  void make_way_for_counting();
  void give_up_counting();
  void begin_counting();
  void end_counting();

  LaunchStream stream_;
  std::optional<std::int64_t> first_launch_ns_;

  std::optional<Experimenter> experimenter_;

  std::optional<SamplingLoop> sampling_;
  GlimpsePlan glimpses_;
  std::int64_t next_catch_up_ = 0;   // in launches since the last new kernel
  std::optional<OpenKernels> open_;  // as of the last review, until they are counted

  std::unique_ptr<StallSampler> stalls_;
  std::int64_t stall_launches_left_ = 0;

  std::optional<ContextCounter> counter_;
  std::set<std::uint64_t> tried_targets_;
  double counted_program_us_ = 0;  // the kernel time behind the last round of counting
  std::int64_t since_graph_ = std::numeric_limits<int>::max();
  int stall_round_ = 0;
  int reviewed_windows_ = 0;
  int counting_rounds_ = 0;

  bool may_prove_;
  bool wants_stalls_;
  bool may_count_;
  bool lacks_stalls_ = false;     // of a kernel that has come since the last round
  bool is_counting_due_ = false;  // once sampling has made way
  bool is_counting_launch_ = false;
};

}  // namespace warpbound

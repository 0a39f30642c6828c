#pragma once

#include <deque>

#include "analyzer/profiler/plans/call_plan.hpp"
#include "analyzer/profiler/recorder/context_counter.hpp"
#include "analyzer/profiler/recorder/director.hpp"
#include "analyzer/profiler/recorder/experimenter.hpp"
#include "analyzer/profiler/recorder/sampling_loop.hpp"

namespace warpbound {

// For a function that is called as often as it is asked to. Each stage has calls of its own, and one instrument.
class FunctionDirector : public Director {
 public:
  FunctionDirector(const ProfileSettings& settings, Machine& machine, Ledger& ledger, Handle context);

  Decision before_launch(LaunchCall& call, bool is_wanted, CallNote& note) override;
  void after_launch(const LaunchCall& call, bool failed) override;
  void before_graph(Handle graph, bool is_wanted, CallNote& note) override;
  void before_capture() override;
  bool wants_another_call() override;
  void finish(bool may_wait) override;

 private:
  // The survey shows what the function launches, warms the GPU up, and samples its stalls if asked to.
  enum class Stage { survey, timing, experiments, counting, sampling, done };

  [[nodiscard]] StageProgress progress() const;
  void refuse_collectives();
  bool is_stage_over();
  void end_stage();
  // False if there is nothing to do in it.
  bool begin_stage();
  bool begin_counting();
  void end_counting();
  void order_window();
  bool has_sampled_enough();

  std::deque<Stage> stages_;
  int calls_ = 0;  // in this stage, or for its present window
  int calls_in_stage_ = 0;
  std::int64_t stage_start_ns_ = 0;
  std::int64_t call_ns_ = 0;  // with the wait for its work
  std::int64_t launches_in_call_ = 0;
  std::int64_t most_launches_in_call_ = 0;
  std::unordered_map<GroupKey, std::uint64_t> equals_in_call_;

  std::optional<Handle> only_stream_;
  bool may_time_alone_ = true;  // while no kernel can be waiting for one beside it
  bool has_graphs_ = false;
  bool is_sampled_ = false;
  bool has_collectives_ = false;

  std::unique_ptr<StallSampler> stalls_;
  int stall_round_ = 0;
  std::optional<Experimenter> experimenter_;
  std::optional<ContextCounter> counter_;
  std::optional<SamplingLoop> sampling_;
  std::vector<std::int64_t> window_delays_ns_;  // of those to come, the next one last

  bool wants_stalls_;
  bool may_prove_ = true;
  bool may_count_;
};

}  // namespace warpbound

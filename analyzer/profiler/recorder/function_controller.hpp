#pragma once

#include "analyzer/profiler/plans/call_plan.hpp"
#include "analyzer/profiler/recorder/context_controller.hpp"

namespace warpbound {

// Measures a function that is called again whenever this asks for it. Each stage has calls of its own and one
// instrument. next_stage() gives their order, and is_stage_over() says how long each lasts.
class FunctionController : public ContextController {
 public:
  FunctionController(const ProfileSettings& settings, Machine& machine, TraceCollector& collector, Handle context);

  Decision before_launch(LaunchCall& call, bool is_wanted, CallInfo& info) override;
  void before_graph(Handle graph, bool is_wanted, CallInfo& info) override;
  void before_capture() override;
  bool wants_another_call() override;
  void finish(bool may_wait) override;

 private:
  enum class Stage {
    survey,  // It shows what the function launches, warms the GPU up, and samples stalls if lines are wanted.
    timing,
    experiments,
    counting,
    sampling,  // It is for what cannot be counted: a graph's nodes, and kernels that may wait for a peer.
    done,
  };

  [[nodiscard]] Stage next_stage() const;
  bool is_stage_over();
  // Returns false if the stage has nothing to do.
  bool begin_stage();
  void end_stage();

  [[nodiscard]] StageProgress progress() const;
  void refuse_collectives();
  bool begin_counting();
  void end_counting();
  void order_window();
  bool has_sampled_enough();

  Stage stage_ = Stage::survey;
  int calls_ = 0;  // since the stage began, or since its present sampling window was ordered
  int calls_in_stage_ = 0;
  std::int64_t stage_start_ns_ = 0;
  std::vector<std::int64_t> window_delays_ns_;  // These windows are still to come, and the last is next.
  bool has_all_windows_ = false;

  std::int64_t launches_in_call_ = 0;
  std::unordered_map<GroupKey, std::uint64_t> equals_in_call_;

  // What has been learnt about the function.
  std::int64_t call_ns_ = 0;  // This includes the wait for the call's work.
  std::int64_t most_launches_in_call_ = 0;
  std::optional<Handle> only_stream_;
  bool may_time_alone_ = true;  // It holds as long as no kernel can be waiting for one that runs beside it.
  bool has_graphs_ = false;
  bool has_collectives_ = false;
};

}  // namespace warpbound

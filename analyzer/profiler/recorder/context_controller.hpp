#pragma once

#include <unordered_map>

#include "analyzer/profiler/recorder/context_counter.hpp"
#include "analyzer/profiler/recorder/experimenter.hpp"
#include "analyzer/profiler/recorder/sampling_loop.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

// What a caller that records its own process must do next. The values are those of the C interface.
enum class NextStep { end = 0, call = 1, ask_again = 2 };

// What must be done right after a launch, before any other thread makes one.
enum class FollowUp { none, end_counted_range, undo_experiment, end_timing_alone };

// Decides which instrument measures each launch of one CUDA context. Its two subclasses are state machines over the
// same instruments. The caller serialises the calls, and makes the context current.
class ContextController {
 public:
  struct Decision {
    FollowUp follow_up = FollowUp::none;
    std::optional<LaunchOverride> launch_override;
  };

  virtual ~ContextController() = default;

  // These two fill in `info`. `is_wanted` says whether the user's filters let the launch through.
  virtual Decision before_launch(LaunchCall& call, bool is_wanted, CallInfo& info) = 0;
  virtual void before_graph(Handle graph, bool is_wanted, CallInfo& info) = 0;
  void follow_up(FollowUp what, const LaunchCall& call, bool failed);
  void after_launch(const LaunchCall& call);
  virtual void work_was_launched() {}
  // Nothing may wait for the GPU during a capture, and a graph would spoil an open pass.
  virtual void before_capture() = 0;

  // Returns true if no instrument needs the next launches.
  virtual bool allows_rest() { return false; }
  // Delivers the records of the launches so far, if the GPU may be waited for.
  void fetch_records();

  // Waits briefly, and returns whether all work so far has ended. Throws if that work failed.
  bool poll_until_idle();
  // Called when the recorded function has returned and its work has ended.
  virtual bool wants_another_call() { return false; }
  // Collects the results that are outstanding. `may_wait` allows it to wait for the GPU.
  virtual void finish(bool may_wait) = 0;

  [[nodiscard]] std::int64_t waited_ns() const { return context_.waited_ns(); }

 protected:
  // One kind of measurement. It is switched off for good when it first fails.
  struct Feature {
    enum class State { off, on, failed };

    Feature(bool is_wanted, std::string_view note) : state(is_wanted ? State::on : State::off), failure_note(note) {}
    [[nodiscard]] bool is_on() const { return state == State::on; }

    State state;
    std::string_view failure_note;  // The note about a failure usually begins with these words.
  };

  ContextController(const ProfileSettings& settings, Machine& machine, TraceCollector& collector, Handle context,
                    Feature counting, Feature experiments)
      : context_(settings, machine, collector, context), counting_(counting), experiments_(experiments) {}

  // Runs `work` if the feature is on. A failure becomes a note, which may begin with other words than usual.
  template <class Work>
  void attempt(Feature& feature, Work work, std::optional<std::string_view> failure_note = {}) {
    try {
      if (feature.is_on()) work();
    } catch (const std::exception& error) {
      feature.state = Feature::State::failed;
      context_.collector.add_note(concat(failure_note.value_or(feature.failure_note), ": ", error.what(), "."));
    }
  }

  // Sets the launch's GPU. Returns false if the filters leave the launch out, or if it is a collective.
  bool may_touch(LaunchRecord& launch, bool is_wanted);
  bool is_collective_name(std::string_view name);
  // Returns true, and adds a note, in a process that works with other ranks or GPUs. A counted launch runs alone and is
  // waited for, which hangs the job if that launch waits for a peer. Its name need not show that it does.
  bool must_not_count();
  // Gives the launch to the counter if there is one, and returns whether it is counted.
  bool count(const LaunchCall& call, CallInfo& info);
  Decision experiment(const LaunchCall& call, CallInfo& info);
  void close_last_pass();

  ProfiledContext context_;
  Feature counting_;
  Feature experiments_;
  Feature source_lines_{context_.settings.lines, "No source lines"};

  // Each instrument exists only while the subclass's state has a use for it.
  std::optional<Experimenter> experimenter_;
  std::optional<SamplingLoop> sampling_;
  std::unique_ptr<StallSampler> stalls_;
  int stall_round_ = 0;
  std::optional<ContextCounter> counter_;

 private:
  std::unordered_map<std::size_t, bool> collectives_;  // by the hash of a kernel's name
  int missed_polls_ = 0;
};

}  // namespace warpbound

#pragma once

#include <atomic>
#include <mutex>

#include "analyzer/profiler/plans/sampling_plan.hpp"
#include "analyzer/profiler/recorder/profiled_context.hpp"

namespace warpbound {

// Samples one GPU in short stretches, called windows, and reads their samples, mostly on a thread of its own. It never
// throws: after a failure it stays idle.
class SamplingLoop {
 public:
  enum class Windows { by_plan, on_order };

  explicit SamplingLoop(ProfiledContext& context, Windows windows = Windows::by_plan);

  // Opens a window this long from now, unless drain() comes first.
  void order_window(std::int64_t delay_ns);
  void saw_new_kernel();
  // Opens a window for the launch that is being made. If the sampler is busy, it waits only with `may_wait`.
  void open_launch_window(bool may_wait);
  // Called after every launch, so that windows open while the GPU has work. `is_steady` says whether the program is
  // repeating itself.
  void after_launch(bool is_steady);

  // Reads what has been sampled so far.
  void drain();
  // Reads it too, and then releases the counters until resume().
  void suspend();
  // Suspends without waiting. The loop's thread then prepares the counted passes.
  void hand_over_to_counting();
  // Makes the sampler now and on this thread, which resume() would leave to the loop's thread.
  void set_up();
  void resume();

  // Returns why this GPU cannot be sampled, if it cannot.
  std::optional<std::string> failure();
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool is_suspended() const { return state_ == State::suspended; }
  [[nodiscard]] bool has_open_window() const { return is_sampler_running_; }
  [[nodiscard]] int windows_since_new() const { return windows_since_new_; }

 private:
  // hand_over_to_counting() leads from `sampling` to `handing_over`, and the loop's thread from there to `suspended`.
  // suspend() and resume() lead straight to `suspended` and to `sampling`.
  enum class State { sampling, handing_over, suspended };
  // The first launch window is held open until its launch has been made.
  enum class FirstWindow { not_opened, held, released };

  struct OpenWindow {
    std::int64_t start_ns;
    std::int64_t due_ns;
  };

  template <class Work>
  void guarded(Work work);
  std::int64_t round();
  void make_sampler();
  void open_window(std::int64_t length_ns);
  void open_ordered_window();
  bool prolong_window();
  void release_window();
  void read_window();

  ProfiledContext& context_;
  std::timed_mutex mutex_;  // Whoever holds it works the sampler, so a thread that needs a step done does it itself.
  std::unique_ptr<UnitSampler> sampler_;
  SamplingPlan plan_;
  std::optional<OpenWindow> window_;
  std::optional<std::int64_t> ordered_for_ns_;
  std::string failure_;
  int losses_ = 0;
  std::atomic<std::int64_t> last_new_ns_ = 0;
  std::atomic<State> state_;
  std::atomic<int> windows_since_new_ = 0;
  std::atomic<bool> is_steady_ = false;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> is_sampler_running_ = false;
  std::atomic<bool> saw_new_kernel_ = false;
  std::atomic<bool> awaits_launch_ = false;
  std::atomic<FirstWindow> first_window_ = FirstWindow::not_opened;
  std::unique_ptr<PeriodicTask> task_;  // It is declared last, so that its thread ends before the rest is destroyed.
};

}  // namespace warpbound

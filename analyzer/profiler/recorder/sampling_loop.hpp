#pragma once

#include <atomic>
#include <mutex>

#include "analyzer/profiler/plans/sampling_plan.hpp"
#include "analyzer/profiler/recorder/workplace.hpp"

namespace warpbound {

// Opens and closes one GPU's windows and reads their samples, mostly on a thread of its own. It never throws: after a
// failure it stays idle.
class SamplingLoop {
 public:
  enum class Windows { by_plan, on_order };

  explicit SamplingLoop(Workplace& place, Windows windows = Windows::by_plan);

  // Opens a window this long from now, unless drain() comes first.
  void order_window(std::int64_t delay_ns);
  void saw_new_kernel();
  // Gives the launch that is being made a window. If the sampler is busy, only `may_wait` gets one.
  void glimpse(bool may_wait);
  // After any launch, so that windows open while the GPU has work. `is_steady`: whether the program repeats itself.
  void after_launch(bool is_steady);

  // Reads what has been sampled so far.
  void drain();
  // The same, and leaves the counters to others until resume().
  void suspend();
  // The same without waiting, and the loop's thread then prepares the counted passes.
  void make_way_for_counting();
  // Does now, and on this thread, what resume() would leave to the loop's.
  void set_up();
  void resume();

  // Why this GPU cannot be sampled.
  std::optional<std::string> failure();
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool is_suspended() const { return state_ == State::suspended; }
  [[nodiscard]] int windows_since_new() const { return windows_since_new_; }

 private:
  enum class State { sampling, making_way, suspended };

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

  Workplace& place_;
  std::timed_mutex mutex_;  // Whoever holds it works the sampler, so a thread that needs a step done does it itself.
  std::unique_ptr<UnitSampler> sampler_;
  SamplingPlan plan_;
  std::optional<OpenWindow> window_;
  std::optional<std::int64_t> ordered_for_ns_;
  std::string failure_;
  int losses_ = 0;
  bool has_glimpsed_ = false;
  std::atomic<std::int64_t> last_new_ns_ = 0;
  std::atomic<State> state_;
  std::atomic<int> windows_since_new_ = 0;
  std::atomic<bool> is_steady_ = false;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> saw_new_kernel_ = false;
  std::atomic<bool> awaits_launch_ = false;
  std::atomic<bool> holds_window_ = false;  // until the launch that it was opened for has been made
  std::unique_ptr<Chore> chore_;            // last, so that it ends first
};

}  // namespace warpbound

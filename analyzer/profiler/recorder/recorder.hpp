#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "analyzer/profiler/recorder/director.hpp"

namespace warpbound {

// All that `profile` decides inside a program. It is told what the program does, on the thread that does it, and works
// the GPU through a Machine. A failure of its own becomes a note in the report.
class Recorder {
 public:
  // All three must outlive this.
  Recorder(const ProfileSettings& settings, Machine& machine, OpenRanges& ranges);

  [[nodiscard]] bool is_capturing() const { return captures_ > 0; }
  void capture_began();
  void capture_ended();
  void before_graph(std::uint32_t call, Handle context, Handle graph);
  void after_graph(std::uint32_t call, Handle context, bool failed);

  // Returns what to put into the call instead. If the changed launch fails, the caller repeats it as written, after
  // after_launch().
  std::optional<Alteration> before_launch(LaunchCall& call);
  void after_launch(const LaunchCall& call, bool failed);

  // What is launched while this holds prepares a function's next call, and is not recorded.
  void set_in_setup(bool is_in_setup) { is_in_setup_ = is_in_setup; }
  // The recorded function has returned, or the block has ended. Throws if their work failed on the GPU.
  NextStep after_call();

  void context_ending(Handle context);
  // Collects what is outstanding; nothing is done to launches afterwards.
  void finish();

  // Where the GPU's records go.
  Ledger& ledger() { return ledger_; }
  // The ledger's, with what profiling has cost.
  std::optional<Snapshot> snapshot(bool last);

 private:
  template <class Work>
  void attempt(Work work);
  bool admit(std::uint32_t call);
  Director& director_of(Handle context);
  void close_contexts(Handle only);

  const ProfileSettings& settings_;
  Machine& machine_;
  OpenRanges& ranges_;
  Ledger ledger_;
  std::atomic<bool> is_active_;
  std::atomic<bool> is_in_setup_ = false;
  std::atomic<std::int64_t> launches_ = 0;

  std::atomic<int> launches_under_way_ = 0;
  std::atomic<int> captures_ = 0;

  std::atomic<std::int64_t> first_launch_ns_ = 0;
  std::atomic<std::int64_t> finish_ns_ = 0;
  std::atomic<std::int64_t> held_ns_ = 0;

  std::mutex mutex_;  // held from before a counted or changed launch until after it, so that other threads' stay out
  std::atomic<std::thread::id> following_thread_;
  std::map<Handle, std::unique_ptr<Director>> directors_;
  std::int64_t calls_ = 0;
};

}  // namespace warpbound

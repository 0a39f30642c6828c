#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "analyzer/recorder/context_counter.hpp"

namespace warpbound {

// All that `profile` decides inside a program. It is told what the program does, on the thread that does it, and works
// the GPU through a Machine. It never throws: a failure stops the counting and becomes a note.
class Recorder {
 public:
  // Both must outlive this.
  Recorder(const ProfileSettings& settings, Machine& machine);

  void range_opened(const char* name);  // null where the name cannot be read
  void range_closed();
  // Waiting for the GPU during a stream's capture would break it.
  void capture_began();
  void capture_ended();
  void graph_launched(std::uint32_t call);
  void before_launch(LaunchCall call);
  void after_launch(const LaunchCall& call);
  void context_ending(Handle context);
  // Collects the open passes; nothing is counted afterwards.
  void finish();

  // Where the GPU's records go.
  Ledger& ledger() { return ledger_; }
  // Launch calls for which no record has come.
  std::int64_t missing_records() { return launches_ - ledger_.records(); }

 private:
  struct Context {
    std::unique_ptr<Instruments> instruments;
    std::optional<ContextCounter> counter;
  };

  template <class Work>
  void attempt(std::string_view failure, Work work);
  bool admit(std::uint32_t call);
  bool is_collective_name(std::string_view name);
  Context& context_of(Handle handle);
  void close_contexts(Handle only);

  const ProfileSettings& settings_;
  Machine& machine_;
  Ledger ledger_;
  std::atomic<bool> counting_;
  std::atomic<std::int64_t> launches_ = 0;
  std::atomic<int> captures_ = 0;

  std::mutex ranges_mutex_;
  std::map<std::thread::id, std::vector<bool>> ranges_;  // for each open range, whether it is the one asked for
  std::atomic<int> wanted_ranges_ = 0;

  std::mutex mutex_;  // held from before a counted launch until after it, so that other threads' launches stay out
  std::atomic<std::thread::id> counting_thread_;
  std::map<Handle, Context> contexts_;
  std::unordered_map<std::size_t, bool> collectives_;
};

}  // namespace warpbound

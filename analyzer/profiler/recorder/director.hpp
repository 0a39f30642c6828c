#pragma once

#include <unordered_map>

#include "analyzer/profiler/recorder/workplace.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

// What a caller that records a part of its own process is to do next. The values are those of the C interface.
enum class NextStep { end = 0, call = 1, ask_again = 2 };

// Decides what is done to one context's launches. The caller serialises the calls, and the context is current.
class Director {
 public:
  struct Decision {
    bool needs_follow_up = false;  // after_launch() must follow, with no other thread's launch in between
    std::optional<Alteration> alteration;
  };

  Director(const ProfileSettings& settings, Machine& machine, Ledger& ledger, Handle context)
      : place_(settings, machine, ledger, context) {}
  virtual ~Director() = default;

  // Fills in the note. `is_wanted`: whether the filters let the launch through.
  virtual Decision before_launch(LaunchCall& call, bool is_wanted, CallNote& note) = 0;
  virtual void after_launch(const LaunchCall& call, bool failed) = 0;
  void launched(const LaunchCall& call);
  virtual void before_graph(Handle graph, bool is_wanted, CallNote& note) = 0;
  virtual void work_was_launched() {}
  // A capture forbids waiting for the GPU, and a graph spoils an open pass.
  virtual void before_capture() = 0;

  // Waits for a moment, and says whether all work so far has ended. Throws if it failed.
  bool has_come_to_rest();
  // The function has returned and its work has ended.
  virtual bool wants_another_call() { return false; }
  // Collects what is outstanding. `may_wait`: for the GPU.
  virtual void finish(bool may_wait) = 0;

  [[nodiscard]] std::int64_t waited_ns() const { return place_.waited_ns(); }

 protected:
  // Runs `work` if `stays_on`, which its failure clears.
  template <class Work>
  void attempt(std::string_view failure, bool& stays_on, Work work) {
    try {
      if (stays_on) work();
    } catch (const std::exception& error) {
      stays_on = false;
      place_.ledger.add_note(concat(failure, ": ", error.what(), "."));
    }
  }

  // Names the launch's GPU. False if the filters leave it out, or it is a collective.
  bool may_touch(LaunchRecord& launch, bool is_wanted);
  bool is_collective_name(std::string_view name);
  // A counted launch runs alone and is waited for, which hangs a job if it waits for a peer in turn. Its name need not
  // say so. Adds a note if true.
  bool must_not_count();

  Workplace place_;

 private:
  std::unordered_map<std::size_t, bool> collectives_;
  int missed_rests_ = 0;
};

}  // namespace warpbound

#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "analyzer/profiler/plans/experiment_log.hpp"
#include "analyzer/profiler/recorder/open_ranges.hpp"

namespace warpbound {

// What was known when a launch was made, and its record does not say.
struct CallNote {
  std::uint32_t id = 0;
  std::uint64_t code = 0;
  std::uint64_t site = 0;
  RangeNames ranges;
  std::int64_t dynamic_shared_bytes = 0;  // as the program asked
  bool is_graph = false;
  bool is_counted = false;
  bool is_untimed = false;  // An instrument may slow it.
  std::optional<int> stall_round;
  std::optional<ExperimentPoint> point;  // if it takes part in an experiment,
  bool is_padded = false;                // whether so
  bool is_confined = false;              // or so
  bool is_answered = false;              // Its record has come, or none will.
};

// Keeps the notes on recent calls until their records come, which carry the calls' numbers.
class CallLog {
 public:
  explicit CallLog(bool filters) : filters_(filters) {}

  void add(CallNote note);
  // Null for a call that was not noted, or long ago.
  CallNote* find(std::uint32_t id);
  // Whether every call up to this one has been answered.
  bool are_answered(std::uint32_t up_to);
  // After a loss of records: takes every call so far for answered.
  void give_up();
  [[nodiscard]] std::uint32_t last_id() const { return notes_.empty() ? 0 : notes_.back().id; }
  [[nodiscard]] bool is_last_answered() const { return notes_.empty() || notes_.back().is_answered; }

  // With a range or launches to skip, only what is called while they are admitted is kept.
  void set_admitting(bool open, std::uint32_t call);
  [[nodiscard]] bool is_admitted(std::uint32_t call) const;

  // A graph's nodes are launched without calls. Each is taken for the function that was last given its shape before
  // the graph's launch, a captured one rather than one that ran.
  void add_code(GroupKey shape, std::uint32_t call, std::uint64_t code, bool is_captured);
  [[nodiscard]] std::uint64_t code_of_node(GroupKey shape, std::uint32_t graph_launch) const;

 private:
  struct Codes {
    std::map<std::uint32_t, std::uint64_t> by_call;
    bool are_captured = false;
  };

  std::deque<CallNote> notes_;  // by their numbers
  std::size_t answered_ = 0;    // at the front of them
  std::uint32_t latest_found_ = 0;
  bool filters_;
  std::map<std::uint32_t, std::uint32_t> admitted_;  // first and last call
  std::unordered_map<GroupKey, Codes> codes_;
};

}  // namespace warpbound

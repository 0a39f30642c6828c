#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "analyzer/profiler/plans/experiment_log.hpp"
#include "analyzer/profiler/recorder/open_ranges.hpp"
#include "models/loop/step_event.hpp"

namespace warpbound {

// How an experiment has changed a launch.
enum class Throttling { none, padded_shared_memory, fewer_sms };

// Where in the program a call was made. The members are those of a StepEvent.
struct CallOrigin {
  std::uint64_t signature = 0;
  const Caller* caller = nullptr;
  std::shared_ptr<const OperatorCall> operation;
  double host_us = 0;
  bool is_watched = false;
  double callback_us = 0;
};

// The calls that were captured into a graph, by their shapes and then in order. Copies have the shape 0.
using CapturedCalls = std::unordered_map<GroupKey, std::vector<CallOrigin>>;

// A hash of what both a launch's call and the record of its graph's node show.
GroupKey shape_of(LaunchRecord launch);

struct ModelStep;

// What was known when a launch was made, and is missing from CUPTI's record of it.
struct CallInfo {
  std::uint32_t id = 0;
  std::uint64_t code = 0;
  std::uint64_t site = 0;
  RangeNames ranges;
  std::int64_t dynamic_shared_bytes = 0;  // This is what the program asked for, without any padding.
  bool is_graph = false;
  bool is_counted = false;
  bool is_untimed = false;  // An instrument may slow the launch, so its time is not used.
  std::optional<int> stall_round;
  std::optional<ExperimentPoint> point;  // It is set if the launch takes part in an experiment.
  Throttling throttling = Throttling::none;
  bool is_answered = false;  // Its record has come, or none will.
  CallOrigin origin;
  bool is_in_small_loop = false;
  std::shared_ptr<const CapturedCalls> nodes;  // of a graph
  std::shared_ptr<ModelStep> model;            // It is set if the call is of the step before a rest.
  std::int64_t place_in_model = 0;
};

// Keeps the CallInfo of recent calls until their records come. A record carries its call's correlation id.
class CallLog {
 public:
  explicit CallLog(bool filters) : filters_(filters) {}

  void add(CallInfo info);
  // Returns null for a call that was never added, or was added long ago.
  CallInfo* find(std::uint32_t id);
  // Returns true if the record of every call up to this one has come, or never will.
  bool are_answered(std::uint32_t up_to);
  // Treats every call so far as answered, after records have been lost.
  void give_up();
  [[nodiscard]] std::uint32_t last_id() const { return calls_.empty() ? 0 : calls_.back().id; }
  [[nodiscard]] bool is_last_answered() const { return calls_.empty() || calls_.back().is_answered; }

  // With --nvtx, --skip or a setup, only the calls that are made while admission is open are recorded.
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

  std::deque<CallInfo> calls_;  // sorted by id
  std::size_t answered_ = 0;    // This many at the front of `calls_` are answered.
  std::uint32_t latest_found_ = 0;
  bool filters_;
  // Each entry is the first and the last call of an admitted stretch.
  std::map<std::uint32_t, std::uint32_t> admitted_;
  std::unordered_map<GroupKey, Codes> codes_;
};

}  // namespace warpbound

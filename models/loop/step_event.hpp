#pragma once

#include <atomic>
#include <memory>

#include "models/data/program_summary.hpp"
#include "models/program/launch_record.hpp"

namespace warpbound {

// A call of one of PyTorch's operators. The thread that makes it fills in `outputs` when it returns.
struct OperatorCall {
  std::string name;
  std::int64_t number = 0;  // as a StepOperation's
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::atomic<bool> has_returned = false;
};

// A stretch of whole steps, and perhaps part of one, that ran with tracing switched off.
struct Rest {
  double steps = 0;
  std::int64_t step_calls = 0;
  double callback_us = 0;             // what following a call still cost the host
  double busy_us = 0;                 // by the traced step before it
  double length_us = 0;               // on the host's clock
  bool is_whole = false;              // It ended as planned, at the place in the step where it began.
  std::vector<double> host_steps_us;  // how long the host took over a step, in each of some parts of it
};

inline StepWork step_work_of(const Transfers& copy) {
  constexpr auto kinds = enum_table<CopyDirection, WorkKind>({{CopyDirection::to_device, WorkKind::upload},
                                                              {CopyDirection::to_host, WorkKind::download},
                                                              {CopyDirection::on_device, WorkKind::copy}});
  return {.kind = kinds[copy.direction], .bytes = copy.bytes, .pageable = copy.pageable};
}

// A kernel, copy or wait, joined with what is known of its call. A rest stands in for the calls that it skipped.
struct StepEvent {
  std::uint32_t call = 0;
  std::uint64_t signature = 0;  // what ran, and from which line
  std::uint64_t identity = 0;   // that, and how it was launched
  StepWork work;                // A log fills in its times, but for the host's.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double paused_us = 0;    // The GPU idled this long before it because the profiler held the program up.
  double callback_us = 0;  // what following a call cost the host, about then
  std::int64_t blocks = 0;
  bool is_collective = false;
  bool is_disturbed = false;
  bool is_watched = false;  // Its call was made while operators were watched, which slows the host.
  std::optional<GroupPlace> place;
  const Caller* caller = nullptr;
  std::shared_ptr<const OperatorCall> operation;
  std::shared_ptr<const Rest> rest;

  [[nodiscard]] double busy_us() const { return work.time_us - work.hidden_us; }
};

}  // namespace warpbound

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "models/data/observation.hpp"

namespace warpbound {

// All that the recorder asks of a GPU. analyzer/instruments/ does it with CUPTI and the driver; tests have stand-ins.

// One of the driver's contexts, streams or functions.
using Handle = void*;

enum class Idleness { idle, busy, unknown };

// For one CUDA context, which is current in every call. Failures are thrown as an Error.
class Instruments {
 public:
  virtual ~Instruments() = default;

  [[nodiscard]] virtual int gpu() const = 0;
  virtual Resources resources_of(Handle function) = 0;

  // Waits at most this long for all work so far to end.
  virtual Idleness await_idle(double patience_s) = 0;
  // Notes that a collective was just launched into the stream.
  virtual void mark_collective(Handle stream) = 0;
  virtual bool collective_is_running() = 0;

  // Returns the number of passes. What cannot be counted adds a note.
  virtual int prepare_passes(std::vector<std::string>& notes) = 0;
  virtual void open_pass(int pass) = 0;
  // Around each counted launch, unless launches are replayed.
  virtual void begin_range() = 0;
  virtual void end_range() = 0;
  // One entry for each range.
  virtual std::vector<Readings> close_pass() = 0;
};

class Machine {
 public:
  virtual ~Machine() = default;

  // On the clock of the launches' records.
  virtual std::int64_t now_ns() = 0;
  virtual std::unique_ptr<Instruments> instruments_for(Handle context) = 0;
  // Runs `work` with the context current on this thread.
  virtual void within(Handle context, const std::function<void()>& work) = 0;
};

}  // namespace warpbound

#pragma once

#include <mutex>
#include <unordered_map>

#include "analyzer/profiler/python/python_stack.hpp"
#include "analyzer/profiler/python/torch_library.hpp"
#include "models/loop/step_event.hpp"

namespace warpbound {

// What the calling thread is doing.
struct Origin {
  std::uint64_t site = 0;  // the hash of the thread's own line; 0 if it has none, as in a backward pass
  const Caller* caller = nullptr;
  // These are set only while operators are watched.
  bool is_watched = false;
  const Caller* without_shapes = nullptr;
  std::shared_ptr<const OperatorCall> operation;
};

// Says which line of Python and which of PyTorch's operators each thread is in. It never takes the interpreter's lock,
// and holds its own only around its tables. A process may have only one, which must never be destroyed.
class PythonCallers {
 public:
  explicit PythonCallers(TorchDevice device = TorchDevice::cuda);

  Origin origin();
  // Watching costs some microseconds for each operator. Only one thread at a time may call this.
  void watch_operators(bool is_on);
  // Says what cannot be read.
  std::vector<std::string> notes();

 private:
  struct Site {
    std::uint64_t hash = 0;
    const Caller* caller = nullptr;
  };
  struct Forward {
    const Caller* caller = nullptr;
    std::int64_t number = 0;
  };
  struct Storage {
    std::int64_t number = 0;
    std::int64_t last_seen = 0;
  };
  struct OpenCall;

  static std::unique_ptr<CallContext> on_start(const TorchCall& call);
  static void on_end(const TorchCall& call, CallContext* context);
  void begin(const TorchCall& call, OpenCall& open);
  void end(const TorchCall& call, OpenCall& open);
  Site site();
  std::int64_t number_of_storage(std::int64_t address);

  static thread_local OpenCall* innermost_;
  TorchDevice device_;
  std::optional<PythonStack> stack_;
  std::unique_ptr<TorchLibrary> torch_;
  bool may_have_torch_ = true;
  std::atomic<bool> is_watching_ = false;

  std::mutex mutex_;
  std::vector<std::string> notes_;
  CallerTable callers_;
  std::unordered_map<std::uint64_t, Site> sites_;  // by the hash of a stack
  std::unordered_map<std::uint64_t, Forward> forwards_;
  std::unordered_map<std::int64_t, Storage> storages_;  // by address
  const Caller* latest_forward_ = nullptr;
  std::int64_t calls_ = 0;
  std::int64_t storage_count_ = 0;
};

}  // namespace warpbound

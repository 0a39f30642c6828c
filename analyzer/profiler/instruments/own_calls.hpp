#pragma once

#include <functional>
#include <thread>

namespace warpbound {

// While it lives, this thread's calls into the driver and CUPTI are taken for the profiler's own.
class OwnCalls {
 public:
  OwnCalls();
  ~OwnCalls();
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;

  static bool are_being_made();

 private:
  bool were_own_;
};

// Starts a thread that receives none of the program's signals.
std::thread start_own_thread(std::function<void()> work);

}  // namespace warpbound

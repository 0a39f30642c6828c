#include "analyzer/profiler/instruments/own_calls.hpp"

#include <csignal>
#include <utility>

namespace warpbound {
namespace {

thread_local bool calls_are_own = false;

}  // namespace

OwnCalls::OwnCalls() : were_own_(std::exchange(calls_are_own, true)) {}
OwnCalls::~OwnCalls() { calls_are_own = were_own_; }
bool OwnCalls::are_being_made() { return calls_are_own; }

std::thread start_own_thread(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
      &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  return std::thread(std::move(work));
}

}  // namespace warpbound

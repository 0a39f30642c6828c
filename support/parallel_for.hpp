#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "support/call.hpp"

namespace warpbound {

// For work that is bound by memory, more threads than this cost memory and gain little.
constexpr std::size_t kUsualMostThreads = 8;

// Calls work(index) for every index below `count`, on all cores. Each thread has a copy of `work`, and so of its
// captures. After a failure no more work starts, and the failure with the lowest index is thrown.
template <class Work>
void parallel_for(std::size_t count, const Work& work, std::size_t most_threads = kUsualMostThreads) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_at = count;
  std::exception_ptr failure;
  Call& call = Call::current();
  const auto drain = [&](Work own) {
    const CallScope scope(call);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        call.stop_if_interrupted();
        own(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed_at) failure = std::current_exception();
        failed_at = std::min(failed_at, index);
      }
    }
  };
  {
    const std::size_t threads =
        count < 2 ? 1 : std::min<std::size_t>({count, most_threads, std::thread::hardware_concurrency()});
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < threads) helpers.emplace_back(drain, work);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): with no room for a stack, fewer do the work
    }
    drain(work);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace warpbound

#pragma once

#include "support/process.hpp"

// For a program that stands in for another.
namespace warpbound {

// Runs it to its end, handing on the signals sent to this process. Returns the status as waitpid gives it.
int run_passing_signals(const Spawn& request);

// Dies of the signal that killed the other, or else returns its exit status.
int end_like(int wait_status);

}  // namespace warpbound

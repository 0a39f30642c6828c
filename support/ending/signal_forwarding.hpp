#pragma once

#include "support/process.hpp"

// Lets `warpbound profile` wrap another program, so that signals and the exit status pass through.
namespace warpbound {

// Runs the program to its end, and forwards each termination signal that reached only this process. Returns the status
// as waitpid gives it. No other thread may be running.
int run_forwarding_signals(Spawn request);

// Dies of the signal that killed the child, or else returns the child's exit status.
int exit_like_child(int wait_status);

}  // namespace warpbound

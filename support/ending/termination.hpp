#pragma once

namespace warpbound {

constexpr const char* kOutOfMemory = "out of memory: this machine, or ulimit, allows too little";

// Called by main(). From now on, a termination signal or a failed allocation in any thread cleans up and ends the
// process.
void install_termination_handlers();

// Cleans up, prints kOutOfMemory, and exits with Failure::machine_lacks.
[[noreturn]] void exit_out_of_memory();

// Ends the process in such a way that its parent sees this signal as the cause.
[[noreturn]] void die_of(int signal);

}  // namespace warpbound

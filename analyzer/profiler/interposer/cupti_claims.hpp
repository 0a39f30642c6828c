#pragma once

namespace warpbound {

// From now on, `step_aside` runs whenever the program claims any CUPTI in this process, before the call goes on. A
// claim is a subscription, or a use of the activity API or of a profiler. `step_aside` must not throw, and may run in
// several threads at once. These two functions also run it if they find that a claim has been made already. Call this
// only once.
void yield_cupti_to_program(void (*step_aside)());

// Patches any CUPTI that has been loaded since. That is cheap while no library is new. Otherwise it waits for the
// loader, under whose lock a constructor may call `step_aside`, so the caller must hold nothing that `step_aside` waits
// for.
void watch_new_libraries();

}  // namespace warpbound

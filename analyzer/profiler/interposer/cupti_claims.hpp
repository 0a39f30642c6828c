#pragma once

namespace warpbound {

// From now on, `step_aside` runs before every claim on any CUPTI in this process goes on to the library that it meant:
// a subscription, the activity API or a profiler. It must not throw, and may run in any thread, or in several at once.
// It also runs from within these two functions, where they see that the program has made a claim already. Call once.
void yield_cupti_to_program(void (*step_aside)());

// Covers a CUPTI that was loaded since. Cheap while no library is new. Otherwise it waits for the loader, under whose
// lock a constructor may call `step_aside`: so its caller must hold nothing that `step_aside` waits for.
void watch_new_libraries();

}  // namespace warpbound

#pragma once

namespace warpbound {

// CUPTI sets itself up as it is used, and each time adds exit handlers, which run before older ones and after which its
// instruments crash. So they must be put away before any exit handler runs.

// `handler` may be called several times.
void set_early_exit_handler(void (*handler)());

// exit() ends its own thread's variables first of all, and it is nearly always the main thread's. Does nothing on
// others.
void watch_main_thread();

// For a program that exits otherwise: after CUPTI may have added a handler.
void renew_exit_handler();

}  // namespace warpbound

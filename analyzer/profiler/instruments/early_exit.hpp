#pragma once

namespace warpbound {

// CUPTI sets itself up as it is used, and adds exit handlers each time. They run before older handlers, and its
// instruments crash afterwards. The instruments must therefore be released before any exit handler runs.

// `handler` may be called several times.
void set_early_exit_handler(void (*handler)());

// Runs the handler when the main thread's variables are destroyed, which is the first thing that exit() does on that
// thread. On other threads this does nothing.
void watch_main_thread();

// Registers the handler again, for a program that exits from another thread. Call it whenever CUPTI may have added a
// handler of its own.
void renew_exit_handler();

}  // namespace warpbound

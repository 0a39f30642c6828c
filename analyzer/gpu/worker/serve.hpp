#pragma once

namespace warpbound {

// The worker process's main function.
int serve_as_worker(int gpu);

}  // namespace warpbound

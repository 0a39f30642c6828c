#pragma once

#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/profiler/recorder/instruments.hpp"

namespace warpbound {

// For the current context. What the driver refuses adds a note.
std::unique_ptr<Laboratory> make_live_laboratory(CUdevice gpu, std::vector<std::string>& notes);

// A launch call takes a context's function or a library's kernel alike.
CUfunction function_behind(Handle handle);
int attribute_of(CUfunction function, CUfunction_attribute which);

}  // namespace warpbound

#pragma once

namespace warpbound {

// Makes the libraries that are loaded now call `replacement` where they import the function `name`.
void redirect_imports(const char* name, void* replacement);

}  // namespace warpbound

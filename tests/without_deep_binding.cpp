// CUPTI loads its helper library with RTLD_DEEPBIND, which AddressSanitizer refuses. Sanitized tests leave the flag
// out.
#include <dlfcn.h>

extern "C" __attribute__((visibility("default"))) void* dlopen(const char* file, int mode) noexcept {
  static auto* const original = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"));
  return original(file, mode & ~RTLD_DEEPBIND);
}

#pragma once

#include <cstdint>

// A trampoline runs a hook, and then the function that its caller meant. Only one thread at a time may ask for one.
namespace warpbound {

// A function of another library, and the one that should be called in its place.
struct Detour {
  std::uintptr_t original = 0;
  std::uintptr_t trampoline = 0;  // It is 0 if all trampolines are in use.
};

// The function must take at most six integers or pointers, and return an int. `function` may be the original or its
// trampoline.
Detour detour_of(std::uintptr_t function, void (*hook)());

// The hook is given the name that is looked up.
Detour detour_of_dlsym(void (*hook)(const char*));

}  // namespace warpbound

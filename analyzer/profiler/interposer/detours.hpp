#pragma once

#include <cstdint>

// Functions that stand in for others: each runs a hook, and then the function that its caller meant. One thread at a
// time may ask for them.
namespace warpbound {

// A function of another library, and the one that should be called in its place.
struct Detour {
  std::uintptr_t original = 0;
  std::uintptr_t stand_in = 0;  // 0 where none can be had
};

// For a function that takes at most six integers or pointers and returns an int. `function` may be the original or its
// stand-in.
Detour detour_of(std::uintptr_t function, void (*hook)());

// The hook is given the name that is looked up.
Detour detour_of_dlsym(void (*hook)(const char*));

}  // namespace warpbound

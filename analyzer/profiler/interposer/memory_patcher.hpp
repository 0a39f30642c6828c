#pragma once

#include <cstdint>
#include <vector>

namespace warpbound {

// Changes words of this process's memory, read-only ones too, and leaves their pages as protected as they were when
// it was made.
class MemoryPatcher {
 public:
  MemoryPatcher();

  // Does nothing where the page cannot be made writable, or the word no longer holds `expected`.
  void replace(const std::uintptr_t* word, std::uintptr_t expected, std::uintptr_t value) const;

 private:
  struct Mapping {
    std::uintptr_t begin, end;
    int protection;
  };
  std::vector<Mapping> mappings_;
};

}  // namespace warpbound

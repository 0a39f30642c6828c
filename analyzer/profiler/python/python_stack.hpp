#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/program/callers.hpp"

namespace warpbound {

// Reads the calling thread's Python frames without the interpreter's lock, whose holder may be waiting for a lock that
// this thread holds. That is safe because only a thread itself changes its frames, and they keep their code alive.
class PythonStack {
 public:
  // Returns nothing in a process without Python. Throws a MachineError for a Python whose frames it does not know.
  static std::optional<PythonStack> of_this_process();

  // Equal stacks have equal hashes, and a thread with no frame has 0. This takes a few nanoseconds a frame.
  [[nodiscard]] std::uint64_t hash() const;
  // The outermost comes first.
  [[nodiscard]] std::vector<PythonFrame> frames() const;

  struct Layout;

 private:
  explicit PythonStack(const Layout& layout);

  template <class Visit>
  void walk(Visit visit) const;
  [[nodiscard]] std::string text_of(const void* string) const;

  const Layout* layout_;
  const void* code_type_;
  // These functions of Python's neither allocate nor count references.
  int (*is_finalizing_)();
  const void* (*this_thread_)();
  int (*line_at_)(const void* code, int offset);
  std::ptrdiff_t (*length_of_)(const void* string);
  char32_t* (*copy_letters_)(const void* string, char32_t* letters, std::ptrdiff_t length, int ends_with_null);
};

}  // namespace warpbound

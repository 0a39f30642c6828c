#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpbound {

// A list such as "Used 32 registers, used 1 barriers, 4096 bytes smem". Spaces and line breaks mean nothing in it.
struct LoggedFigures {
  enum class Ending { whole, unfinished, garbled };

  std::optional<int> registers;
  std::optional<int> barriers;
  std::optional<int> shared_bytes;
  std::optional<int> constant_bytes;
  std::optional<int> frame_bytes;
  std::optional<int> total_stack_bytes;
  std::optional<int> spill_store_bytes;
  std::optional<int> spill_load_bytes;
  std::string target;  // The linker names the architecture when it links for several.
  Ending ending = Ending::whole;
  bool has_other_text = false;
  std::optional<std::string> absurd;  // The text of an amount that no kernel can have.

  // Shared memory is the last figure that matters, and is not printed when it is 0. Constant memory follows it.
  [[nodiscard]] bool reaches_shared() const { return shared_bytes || constant_bytes; }
};

LoggedFigures read_figures(std::string_view message);

}  // namespace warpbound

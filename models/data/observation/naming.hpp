#pragma once

#include <map>
#include <optional>
#include <string>

namespace warpbound {

// Suffixes that tell apart names whose shortened forms are equal. They are set with the key, and are not saved.
struct NameMarks {
  std::string words;       // The words of the function's name that differ, such as "[half, 128]".
  std::string parameters;  // The parameters of an overload, such as "(int*)".
};

// Identifies a kernel and where it came from.
struct Naming {
  std::string name;
  std::string demangled;
  std::optional<std::string> origin;  // The file that the kernel came from.
  std::map<std::string, std::string> parameters;
  NameMarks name_marks;
  bool from_python = false;    // True if a Python process launched it.
  bool is_collective = false;  // True if it is assumed to wait for other GPUs.
};

}  // namespace warpbound

#pragma once

#include <map>
#include <optional>
#include <string>

namespace warpbound {

// What tells a name from the others of its report that are shortened alike. It is set with the key, and not saved.
struct NameMarks {
  std::string words;       // "[half, 128]", of the function's name
  std::string parameters;  // "(int*)"
};

// Which kernel it is, and whose.
struct Naming {
  std::string name;
  std::string demangled;
  std::optional<std::string> origin;  // the file that the kernel came from
  std::map<std::string, std::string> parameters;
  NameMarks name_marks;
  bool from_python = false;    // whether a Python process launched it
  bool is_collective = false;  // whether it is taken to wait for other GPUs
};

}  // namespace warpbound

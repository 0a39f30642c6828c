#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// The one place where a file's kind is recognised.
enum class InputKind {
  folder,
  binary,     // a cubin, a fatbin, an object, a library or an executable
  container,  // any other format with fatbins in it, such as a DLL
  ptx,
  source,
  log,
  launches,
  recording,  // of another profiler
  report,     // saved by any command
  unknown,    // which includes a file that cannot be opened: reading it says why
};

struct Input {
  std::filesystem::path path;  // "-" is standard input
  InputKind kind = InputKind::unknown;
  // Of recordings and reports. `device` stands in where the file does not say enough about its GPU.
  Report (*read)(const std::filesystem::path& path, const std::optional<DeviceProfile>& device) = nullptr;

  // Whether kernels can be launched from it.
  [[nodiscard]] bool holds_code() const {
    return kind == InputKind::binary || kind == InputKind::ptx || kind == InputKind::source;
  }
  // Whether it is for `analyze` rather than for `inspect`.
  [[nodiscard]] bool holds_launches() const {
    return kind == InputKind::launches || kind == InputKind::recording || kind == InputKind::report;
  }
};

// A pipe is read to its end, and can be read again under its path.
Input recognise(const std::filesystem::path& path);
std::vector<Input> recognise_all(const std::vector<std::string>& paths);

// The same as comparing with a known kind, but quick for files that are plainly something else.
bool is_of_kind(const std::filesystem::path& path, InputKind kind);

// Says why a file is no input to `analyze`.
[[noreturn]] void refuse_as_run(const std::filesystem::path& path);

}  // namespace warpbound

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
  binary,     // A cubin, a fatbin, an object, a library or an executable.
  container,  // Any other format with fatbins in it, such as a DLL.
  ptx,
  source,
  log,
  launches,
  recording,  // Another profiler's output.
  report,     // A report that any command saved.
  unknown,    // This includes a file that cannot be opened; reading it then says why.
};

struct Input {
  std::filesystem::path path;  // "-" is standard input
  InputKind kind = InputKind::unknown;
  // Recordings and reports have a reader. It uses `device` where the file does not say enough about its GPU.
  Report (*read)(const std::filesystem::path& path, const std::optional<DeviceProfile>& device) = nullptr;

  // Says whether kernels can be launched from it.
  [[nodiscard]] bool holds_code() const {
    return kind == InputKind::binary || kind == InputKind::ptx || kind == InputKind::source;
  }
  // Says whether it is for `analyze` rather than for `inspect`.
  [[nodiscard]] bool holds_launches() const {
    return kind == InputKind::launches || kind == InputKind::recording || kind == InputKind::report;
  }
};

// A pipe is read to its end, and can be read again under its path.
Input recognise(const std::filesystem::path& path);
std::vector<Input> recognise_all(const std::vector<std::string>& paths);

// Equals recognise(path).kind == kind, but is quick for files that are plainly something else.
bool is_of_kind(const std::filesystem::path& path, InputKind kind);

// Throws an InputError that says why `analyze` cannot read the file.
[[noreturn]] void refuse_as_run(const std::filesystem::path& path);

}  // namespace warpbound

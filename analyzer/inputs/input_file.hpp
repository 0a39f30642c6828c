#pragma once

#include <filesystem>
#include <string>

#include "analyzer/inputs/byte_view.hpp"

namespace warpbound {

// A file's bytes: mapped where it is a regular file, and read where it is a pipe. "-" is standard input.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] ByteView view() const { return ByteView(mapped_.empty() ? piped_ : mapped_); }

  // For a reader that goes from front to back: takes the pages up to this part out of the process's memory. They can
  // still be read.
  void release_before(ByteView part) const;

 private:
  std::string_view mapped_;
  std::string piped_;
};

}  // namespace warpbound

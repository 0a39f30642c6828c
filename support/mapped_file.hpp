#pragma once

#include <filesystem>
#include <string>

#include <string_view>

namespace warpbound {

// A file's bytes: mapped where it is a regular file, and read where it is a pipe. "-" is standard input.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::string_view bytes() const { return mapped_.empty() ? piped_ : mapped_; }

  // Frees the pages before this part, for a reader that goes from front to back. They can still be read again.
  void release_before(std::string_view part) const;

 private:
  std::string_view mapped_;
  std::string piped_;
};

}  // namespace warpbound

#include "analyzer/inputs/input_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace warpbound {

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (path != "-" && std::filesystem::is_regular_file(path, ignored)) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) throw InputError(system_error_text());
    const void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start != MAP_FAILED) mapped_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
  }
  if (mapped_.empty()) piped_ = read_bytes(path);
}

InputFile::~InputFile() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

void InputFile::release_before(ByteView part) const {
  // Each release interrupts the other threads, so there is one per stretch of the file.
  constexpr std::uint64_t stretch = 4 << 20;
  const std::uint64_t end = (part.origin() + part.size()) / stretch * stretch;
  if (!mapped_.empty() && end > part.origin()) madvise(const_cast<char*>(mapped_.data()), end, MADV_DONTNEED);
}

}  // namespace warpbound

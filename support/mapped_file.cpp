#include "support/mapped_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "models/base/errors.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/input_files.hpp"

namespace warpbound {

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (path != "-" && std::filesystem::is_regular_file(path, ignored)) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) throw InputError(system_error_text());
    note_input(file.get());
    const void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start != MAP_FAILED) mapped_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
  }
  if (mapped_.empty()) piped_ = read_bytes(path);
}

MappedFile::~MappedFile() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

void MappedFile::release_before(std::string_view part) const {
  if (mapped_.empty()) return;
  // Each release interrupts the other threads, so pages are released in large stretches.
  constexpr std::uint64_t stretch = 4 << 20;
  const std::uint64_t begin = part.data() - mapped_.data();
  const std::uint64_t end = (begin + part.size()) / stretch * stretch;
  if (end > begin) madvise(const_cast<char*>(mapped_.data()), end, MADV_DONTNEED);
}

}  // namespace warpbound

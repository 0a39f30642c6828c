#pragma once

#include <filesystem>

// These track the files that a call has read, or was told to read, so that no output replaces one. A file is known by
// its device and inode, whatever link or spelling led to it.
namespace warpbound {

// Only regular files are noted.
void note_input(const std::filesystem::path& path);
void note_input(int descriptor);

// Throws if `output` is one of them.
void refuse_to_replace_input(const std::filesystem::path& output);

// While it lives, the files that this thread opens are not noted. It is for looking through a folder for inputs.
class UntrackedReads {
 public:
  UntrackedReads();
  ~UntrackedReads();
  UntrackedReads(const UntrackedReads&) = delete;
  UntrackedReads& operator=(const UntrackedReads&) = delete;
};

}  // namespace warpbound

#pragma once

#include <filesystem>

// The files that this call has read, or was told to read, so that no output replaces one. A file is known by its
// device and inode, whatever link or spelling led to it.
namespace warpbound {

// What is no regular file is passed over.
void note_input(const std::filesystem::path& path);
void note_input(int descriptor);

// Throws if `output` is one of them.
void refuse_to_replace_input(const std::filesystem::path& output);

// While one lives, what this thread opens is no input: a folder's files are looked at to find those that are.
class UntrackedReads {
 public:
  UntrackedReads();
  ~UntrackedReads();
  UntrackedReads(const UntrackedReads&) = delete;
  UntrackedReads& operator=(const UntrackedReads&) = delete;
};

}  // namespace warpbound

#include "support/input_files.hpp"

#include <sys/stat.h>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/call.hpp"

namespace warpbound {
namespace {

thread_local int untracked_depth = 0;

void note_status(const struct stat& status) {
  if (untracked_depth == 0 && S_ISREG(status.st_mode)) Call::current().add_input({status.st_dev, status.st_ino});
}

}  // namespace

void note_input(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) note_status(status);
}

void note_input(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) == 0) note_status(status);
}

void refuse_to_replace_input(const std::filesystem::path& output) {
  struct stat status {};
  if (stat(output.c_str(), &status) == 0 && Call::current().has_input({status.st_dev, status.st_ino}))
    throw InputError(concat("the output ", output.string(), " would replace the input; give it another name"));
}

UntrackedReads::UntrackedReads() { ++untracked_depth; }

UntrackedReads::~UntrackedReads() { --untracked_depth; }

}  // namespace warpbound

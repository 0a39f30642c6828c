#include "analyzer/compiler/inventory/folder_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <utility>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

namespace fs = std::filesystem;

void list_files(const fs::path& folder, std::vector<fs::path>& files, std::vector<Error>& failures) {
  std::error_code failure;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, failure); at != fs::directory_iterator(); at.increment(failure))
    entries.push_back(*at);
  if (failure) failures.push_back(InputError(concat(folder.string(), ": ", failure.message())));
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_regular_file(failure)) files.push_back(entry.path());
    if (entry.is_directory(failure) && !entry.is_symlink(failure)) list_files(entry.path(), files, failures);
  }
}

}  // namespace

std::vector<fs::path> files_under(const fs::path& folder, std::vector<Error>& failures) {
  std::vector<fs::path> files;
  list_files(folder, files, failures);
  std::set<std::pair<dev_t, ino_t>> seen;
  std::erase_if(files, [&](const fs::path& path) {
    struct stat status {};
    return stat(path.c_str(), &status) != 0 || !seen.emplace(status.st_dev, status.st_ino).second;
  });
  return files;
}

}  // namespace warpbound

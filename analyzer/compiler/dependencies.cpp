#include "analyzer/compiler/dependencies.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <set>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"
#include "support/input_files.hpp"

namespace warpbound {
namespace {

// Some file systems round a file's time down by this much, so a later change could leave the same time.
constexpr std::time_t kCoarsestFileSeconds = 2;

// These are known to give a folder a new time with each new name. Mounts of object stores, for one, do not.
bool keeps_exact_times(const std::string& path) {
  constexpr std::array<std::uint32_t, 5> kinds{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                               OVERLAYFS_SUPER_MAGIC};
  struct statfs system {};
  return statfs(path.c_str(), &system) == 0 && std::ranges::count(kinds, static_cast<std::uint32_t>(system.f_type)) > 0;
}

std::string stamp_of(const struct stat& status) {
  return concat(status.st_ino, " ", status.st_size, " ", status.st_mtim.tv_sec, ".", status.st_mtim.tv_nsec, " ",
                status.st_ctim.tv_sec, ".", status.st_ctim.tv_nsec);
}

std::string_view parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<std::string> contents_if_readable(const std::string& path) {
  const UntrackedReads untracked;
  try {
    return read_bytes(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// 64 bits tell an edit from no edit. A build whose hash differs only misses.
std::string digest_of(const std::string& contents) {
  return concat(contents.size(), " ", std::hash<std::string>()(contents));
}

}  // namespace

std::string file_stamp(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? stamp_of(status) : "";
}

Dependencies::State Dependencies::state_of(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {};
  if (S_ISLNK(status.st_mode) && stat(path.c_str(), &status) != 0) return {.kind = Kind::other};
  const Kind kind = S_ISREG(status.st_mode) ? Kind::file : S_ISDIR(status.st_mode) ? Kind::folder : Kind::other;
  return {.kind = kind, .stamp = stamp_of(status), .changed = status.st_ctim.tv_sec};
}

bool Dependencies::watch(const std::string& path) {
  if (path.find('\0') != std::string::npos) return false;
  if (const auto known = files_.find(path); known != files_.end()) return known->second.kind == Kind::file;
  // One folder's absence stands for that of all the headers that were sought in it.
  if (const std::string folder(parent_of(path)); !folder.empty()) {
    watch(folder);
    if (const auto found = files_.find(folder); found == files_.end() || found->second.kind != Kind::folder)
      return false;
  }
  State& state = files_[path] = state_of(path);
  state.is_settled =
      !state.stamp.empty() && state.changed < std::time(nullptr) - kCoarsestFileSeconds && keeps_exact_times(path);
  return state.kind == Kind::file;
}

std::optional<std::string> Dependencies::read(const std::string& path) {
  std::optional<std::string> contents = watch(path) ? contents_if_readable(path) : std::nullopt;
  if (contents) files_[path].digest = digest_of(*contents);
  return contents;
}

void Dependencies::add(const Dependencies& more) { files_.insert(more.files_.begin(), more.files_.end()); }

bool Dependencies::are_unchanged() const {
  // A folder sorts before what is in it.
  std::set<std::string_view> same_folders;
  for (const auto& [path, then] : files_) {
    if (then.kind == Kind::absent && same_folders.contains(parent_of(path))) continue;
    const State now = state_of(path);
    if (now.kind != then.kind) return false;
    const bool is_proven = then.is_settled && now.stamp == then.stamp;
    if (then.kind == Kind::folder && is_proven) same_folders.insert(path);
    if (then.kind != Kind::file || is_proven) continue;
    const auto contents = then.digest.empty() ? std::nullopt : contents_if_readable(path);
    if (then.digest.empty() ? now.stamp != then.stamp : !contents || digest_of(*contents) != then.digest) return false;
  }
  return true;
}

bool Dependencies::are_untouched() const {
  const auto has_same_stamp = [](const auto& file) {
    return file.second.kind != Kind::file || file_stamp(file.first) == file.second.stamp;
  };
  return std::ranges::all_of(files_, has_same_stamp) && are_unchanged();
}

bool Dependencies::are_older_than(std::time_t time, const Dependencies& known) const {
  std::set<std::string_view> stamps;
  for (const auto& file : known.files_) stamps.insert(file.second.stamp);
  return std::ranges::all_of(files_, [&](const auto& file) {
    const State& state = file.second;
    return state.kind != Kind::file || state.changed < time - kCoarsestFileSeconds || stamps.contains(state.stamp);
  });
}

void Dependencies::note_as_inputs() const {
  for (const auto& [path, state] : files_) {
    if (state.kind == Kind::file) note_input(path);
  }
}

// No path holds a zero byte.
std::string Dependencies::bytes() const {
  std::string bytes;
  for (const auto& [path, state] : files_) {
    const std::string marks{static_cast<char>(state.kind), state.is_settled ? '+' : '-'};
    for (const std::string* field : {&path, &marks, &state.stamp, &state.digest}) (bytes += *field) += '\0';
  }
  return bytes;
}

Dependencies Dependencies::from_bytes(std::string_view bytes) {
  Dependencies read;
  const std::vector<std::string_view> fields = split(bytes, '\0');
  for (std::size_t at = 0; at + 3 < fields.size(); at += 4) {
    read.files_.emplace_hint(read.files_.end(), fields[at],
                             State{static_cast<Kind>(fields[at + 1].at(0)), fields[at + 1].ends_with('+'),
                                   std::string(fields[at + 2]), std::string(fields[at + 3])});
  }
  return read;
}

}  // namespace warpbound

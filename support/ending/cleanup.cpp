#include "support/ending/cleanup.hpp"

#include <dirent.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <list>

#include "support/call.hpp"
#include "support/descriptor.hpp"
#include "support/ending/blocked_signals.hpp"

namespace warpbound {
namespace {

// These are linked lists, so that an entry is allocated and freed outside the lock, and only spliced within it.
std::list<std::string> temporaries;
std::list<pid_t> children;

std::atomic_flag cleanup_lists_in_use;
std::atomic<bool> is_cleaning_up = false;

// A signal handler may not take a mutex, so this is a spin lock. It blocks signals, or a handler could deadlock on it.
class CleanupLock {
 public:
  CleanupLock() {
    while (cleanup_lists_in_use.test_and_set()) is_cleaning_up ? pause() : sched_yield();
  }
  ~CleanupLock() { cleanup_lists_in_use.clear(); }
  CleanupLock(const CleanupLock&) = delete;
  CleanupLock& operator=(const CleanupLock&) = delete;

 private:
  BlockedSignals blocked_;
};

template <class Entry>
void drop_entry(std::list<Entry>& entries, const Entry& entry) {
  if (Call::current().is_guest()) return;
  std::list<Entry> dropped;
  const CleanupLock lock;
  const auto found = std::find(entries.begin(), entries.end(), entry);
  if (found != entries.end()) dropped.splice(dropped.end(), entries, found);
}

// A signal handler cannot use remove_all() or nftw(), which allocate. Links are removed, never followed.
void remove_tree(int parent, const char* name) {
  // Another thread may be renaming a file in it.
  constexpr int attempts = 3;
  if (unlinkat(parent, name, 0) == 0) return;
  for (int attempt = 0; attempt < attempts && unlinkat(parent, name, AT_REMOVEDIR) != 0; ++attempt) {
    const Descriptor folder(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!folder) return;
    alignas(dirent64) std::array<char, 2048> listing{};
    for (long size = 0; (size = syscall(SYS_getdents64, folder.get(), listing.data(), listing.size())) > 0;) {
      for (long at = 0; at < size;) {
        const auto* entry = reinterpret_cast<const dirent64*>(&listing[at]);
        const std::string_view entry_name = entry->d_name;
        if (entry_name != "." && entry_name != "..") remove_tree(folder.get(), entry->d_name);
        at += entry->d_reclen;
      }
    }
  }
}

void kill_and_reap(pid_t child) {
  const pid_t target = kill(-child, SIGKILL) == 0 ? -child : child;
  kill(target, SIGKILL);
  while (waitpid(target, nullptr, 0) > 0) {
  }
}

}  // namespace

bool create_temporary(std::string& path, const std::function<bool(char*)>& create) {
  if (Call::current().is_guest()) return create(path.data());
  std::list<std::string> entry{path};
  const CleanupLock lock;
  if (!create(entry.front().data())) return false;
  std::copy(entry.front().begin(), entry.front().end(), path.begin());
  temporaries.splice(temporaries.end(), entry);
  return true;
}

void remove_temporary(const std::string& path) {
  const int cause = errno;
  remove_tree(AT_FDCWD, path.c_str());
  drop_entry(temporaries, path);
  errno = cause;
}

void watch_child(pid_t child) {
  Call::current().add_child(child);
  if (Call::current().is_guest()) return;
  if (is_cleaning_up) kill_and_reap(child);
  std::list<pid_t> entry{child};
  const CleanupLock lock;
  children.splice(children.end(), entry);
}

void forget_child(pid_t child) {
  Call::current().drop_child(child);
  drop_entry(children, child);
}

void clean_up() {
  BlockedSignals::block_permanently();
  if (is_cleaning_up.exchange(true)) {
    for (;;) pause();
  }
  while (cleanup_lists_in_use.test_and_set()) sched_yield();
  // This process then adopts a compiler's own children, and can wait until none of them writes any more.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const pid_t child : children) kill_and_reap(child);
  for (const std::string& path : temporaries) remove_tree(AT_FDCWD, path.c_str());
}

}  // namespace warpbound

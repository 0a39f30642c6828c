#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

// Lists the temporary files and child processes that must be removed if this process ends without running destructors.
// A call through the C interface lists nothing: it never ends the process, so its destructors do run.
namespace warpbound {

// Calls `create` and lists the path, or returns false if that failed. `create` may complete the name in place, as
// mkdtemp does, and must not allocate.
bool create_temporary(std::string& path, const std::function<bool(char* path)>& create);

// Removes a file, or a folder with its contents, if it still exists. errno is preserved.
void remove_temporary(const std::string& path);

// Lists a child. If it leads a process group, the whole group is killed with it.
void watch_child(pid_t child);
void forget_child(pid_t child);

// Kills the children and removes the files. From then on the functions above never return, so the caller must end the
// process. It allocates nothing, and may be called by a signal handler.
void clean_up();

}  // namespace warpbound

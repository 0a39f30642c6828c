// A program with the interposer in it, which takes the steps that its arguments name. cli/test_interposer.py runs it.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include "analyzer/profiler/interposer/cupti_claims.hpp"

namespace {

void* must_exist(void* found) {
  if (found != nullptr) return found;
  std::fprintf(stderr, "%s\n", dlerror());
  std::exit(1);
}

// As a hardened system does, for this process only.
void forbid_writable_pages() {
  std::array<sock_filter, 6> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                                    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_WRITE, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{rules.size(), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    std::puts("unsupported");
}

// The protection of each page that a file of this name backs.
void print_protections(const std::string& name) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(name) == std::string::npos) continue;
    const auto bytes = std::stoul(line.substr(line.find('-') + 1), nullptr, 16) - std::stoul(line, nullptr, 16);
    for (std::size_t page = 0; page < bytes / getpagesize(); ++page)
      std::fputs(line.substr(line.find(' ') + 1, 4).c_str(), stdout);
  }
  std::puts("");
}

bool child_can_load(const std::string& path) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(dlopen(path.c_str(), RTLD_NOW) != nullptr ? 0 : 1);
  }
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

// Loads, unloads and forks while another thread watches without a pause.
void churn(const std::string& path) {
  std::atomic<bool> is_done = false;
  std::thread watcher([&] {
    while (!is_done) {
      warpbound::watch_new_libraries();
      std::this_thread::yield();
    }
  });
  for (int round = 0; round < 300; ++round) dlclose(must_exist(dlopen(path.c_str(), RTLD_NOW)));
  int healthy = 0;
  while (healthy < 20 && child_can_load(path)) ++healthy;
  is_done = true;
  watcher.join();
  std::printf("children=%d\n", healthy);
}

}  // namespace

int main(int count, char** words) {
  void* library = nullptr;
  for (int index = 1; index < count; ++index) {
    const std::string word = words[index];
    const std::string step = word.substr(0, word.find('='));
    const std::string name = word.substr(word.find('=') + 1);
    const auto function = [&] { return must_exist(dlsym(library, name.c_str())); };
    using Claim = int(long, long, long, long);
    if (step == "start") warpbound::yield_cupti_to_program([] { std::puts("aside"); });
    if (step == "watch") warpbound::watch_new_libraries();
    if (step == "lazy" || step == "now")
      library = must_exist(dlopen(name.c_str(), step == "now" ? RTLD_NOW : RTLD_LAZY));
    if (step == "close") dlclose(must_exist(library));
    if (step == "call") std::printf("%d\n", reinterpret_cast<int (*)()>(function())());
    if (step == "dlsym") std::printf("%d\n", reinterpret_cast<Claim*>(function())(0, 0, 0, 0));
    if (step == "forbid") forbid_writable_pages();
    if (step == "protections") print_protections(name);
    if (step == "churn") churn(name);
  }
}

#pragma once

#include <set>

#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/triton_metadata.hpp"
#include "analyzer/inputs/readers.hpp"
#include "analyzer/launch/files/launch_entry.hpp"
#include "support/progress.hpp"

namespace warpbound {

// Kernels that were compiled together.
struct KernelGroup {
  std::string origin;
  Cubin cubin;  // Its architecture is empty where a log names none.
  std::optional<TritonLaunch> triton;
};

struct InventoryOptions {
  std::vector<std::string> archs;  // to keep, and to compile sources for; sm_90 keeps sm_90a too
  std::optional<DeviceProfile> device;
  CompilerOptions compiler;
  Progress progress = [](std::size_t, std::size_t, const std::string&) {};
};

// What the inputs of an inspection hold.
struct Inventory {
  std::vector<KernelGroup> groups;    // of the architectures that were asked for
  std::set<std::string> other_archs;  // that were passed over
  std::vector<std::string> notes;
  std::vector<std::string> unread;  // "FILE: why", where a file may have kernels that the groups lack
  std::vector<Error> failures;
  std::vector<std::string> failed_builds;  // the logs that show one
  Omissions may_omit = Omissions::none;
};

// True also for code that names no architecture.
bool is_wanted(const std::string& arch, const InventoryOptions& options);

Inventory take_inventory(const std::vector<Input>& inputs, const InventoryOptions& options);

}  // namespace warpbound

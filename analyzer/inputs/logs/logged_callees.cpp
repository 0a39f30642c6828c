#include "analyzer/inputs/logs/logged_callees.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

namespace warpbound {
namespace {

constexpr std::int64_t kAnyRoom = std::numeric_limits<std::int64_t>::max();

// Returns the part of a kernel's stack that is not its own frame.
std::int64_t room_for_callees(const Resources& resources, const RecordPlace& place) {
  if (resources.unbounded_stack) return kAnyRoom;
  return std::max<std::int64_t>(0, resources.stack_bytes.value_or(0) - place.own_frame_bytes);
}

// The functions that a kernel may call.
class SpillPool {
 public:
  // A function is printed again for each architecture, and for each clone, whose name ends in $1, $2 and so on.
  void add(const LoggedFunction& function) {
    const std::string_view name = function.name;
    const std::size_t mark = name.find_last_not_of("0123456789");
    const bool is_clone = mark != std::string_view::npos && name[mark] == '$';
    Versions& versions = by_name_[is_clone ? name.substr(0, mark) : name];
    versions.least_frame = std::min(versions.least_frame, function.frame_bytes);
    versions.most_spills = std::max(versions.most_spills, function.spill_store_bytes);
  }

  // Adds up the spills of the functions whose frames fit. Nothing may be added afterwards.
  std::int64_t spills_within(std::int64_t room) {
    if (sums_.empty()) {
      for (const auto& [name, versions] : by_name_) sums_[versions.least_frame] += versions.most_spills;
      std::int64_t sum = 0;
      for (auto& entry : sums_) entry.second = sum += entry.second;
    }
    const auto beyond = sums_.upper_bound(room);
    return beyond == sums_.begin() ? 0 : std::prev(beyond)->second;
  }

 private:
  struct Versions {
    std::int64_t least_frame = kAnyRoom;
    std::int64_t most_spills = 0;
  };
  std::map<std::string_view, Versions> by_name_;
  // For each size of frame, the spills of all functions with at most that size.
  std::map<std::int64_t, std::int64_t> sums_;
};

}  // namespace

void add_callee_spills(const std::vector<LoggedFunction>& functions, const std::vector<RecordPlace>& places,
                       std::vector<LoggedKernel>& records) {
  std::set<std::int64_t> files_with_kernels, files_with_totals;
  for (std::size_t record = 0; record < records.size(); ++record) {
    files_with_kernels.insert(places[record].file);
    if (room_for_callees(records[record].kernel.resources, places[record]) > 0)
      files_with_totals.insert(places[record].file);
  }
  SpillPool all, in_files_of_their_own;
  std::map<std::int64_t, SpillPool> by_file;
  for (const LoggedFunction& function : functions) {
    // In linked code, a kernel has no private copies of its callees.
    if (function.caller && !records[*function.caller].kernel.resources.from_linker) {
      std::optional<std::int64_t>& bytes = records[*function.caller].kernel.resources.callee_spill_bytes;
      bytes = bytes.value_or(0) + function.spill_store_bytes;
    } else if (function.spill_store_bytes > 0) {
      all.add(function);
      (files_with_kernels.contains(function.file) ? by_file[function.file] : in_files_of_their_own).add(function);
    }
  }
  const bool was_linked =
      std::any_of(records.begin(), records.end(), [](const auto& each) { return each.kernel.resources.from_linker; });
  for (std::size_t record = 0; record < records.size(); ++record) {
    CompiledKernel& kernel = records[record].kernel;
    const std::int64_t file = places[record].file, room = room_for_callees(kernel.resources, places[record]);
    const std::int64_t bytes = kernel.resources.from_linker
                                   ? all.spills_within(room)
                                   : by_file[file].spills_within(files_with_totals.contains(file) ? room : kAnyRoom) +
                                         (was_linked ? 0 : in_files_of_their_own.spills_within(kAnyRoom));
    if (bytes == 0) continue;
    kernel.resources.callee_spill_bytes = kernel.resources.callee_spill_bytes.value_or(0) + bytes;
    kernel.notes.emplace_back(
        "The log does not say which functions it calls, so the spills of all that it may call count as its callees'.");
  }
}

bool has_uncounted_function(const std::vector<LoggedFunction>& functions, const std::vector<RecordPlace>& places,
                            const std::vector<LoggedKernel>& records) {
  std::int64_t most_room = 0;
  for (std::size_t record = 0; record < records.size(); ++record)
    most_room = std::max(most_room, room_for_callees(records[record].kernel.resources, places[record]));
  return std::any_of(functions.begin(), functions.end(), [&](const LoggedFunction& function) {
    return function.compiled_alone && function.frame_bytes > most_room;
  });
}

}  // namespace warpbound

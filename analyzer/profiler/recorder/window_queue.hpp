#pragma once

#include <deque>
#include <functional>
#include <map>

#include "models/program/launch_groups.hpp"

namespace warpbound {

// One GPU's windows of samples, each kept until the records of what ran during it have come.
class WindowQueue {
 public:
  void begin(std::int64_t start_ns);
  // Ends the window, whose samples have yet to be read. `last_call` is the newest launch that can have run in it.
  void end(std::int64_t end_ns, std::uint32_t last_call);
  void fill(std::vector<Sample> samples);

  void add_work(std::int64_t start_ns, std::int64_t end_ns, std::optional<GroupPlace> place);

  // Attributes the samples of the complete windows to kernels, and returns how many windows that was. `has_records`
  // says whether the records of all calls up to an id have come.
  int settle(LaunchGroups& groups, const std::function<bool(std::uint32_t)>& has_records);

 private:
  struct Window {
    std::int64_t start_ns = 0;
    std::optional<std::int64_t> end_ns;
    std::uint32_t last_call = 0;
    std::optional<std::vector<Sample>> samples;
    std::vector<RunningWork> work;
    std::map<GroupPlace, std::size_t> owners;
  };

  std::deque<Window> windows_;
};

}  // namespace warpbound

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "models/program/callers.hpp"

namespace warpbound {

// Finds the caller of each CUDA call in a PyTorch trace that was recorded with stacks.
class TracedCallers {
 public:
  // These two give a number to a Python function or a module, as the trace names it, and to an operator. 0 is none.
  std::uint32_t number_of_frame(std::string_view name);
  std::uint32_t number_of_operator(std::string_view name, std::vector<TensorShape> shapes);
  [[nodiscard]] bool has_frames() const { return has_frames_; }

  // These two are called in the order of time. `sequence` joins a node of a backward pass to its forward operator.
  void open(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::uint32_t number,
            std::int64_t sequence);
  const Caller* caller_at(std::uint64_t thread, std::int64_t time_ns);

 private:
  struct Activity {
    enum class Kind { function, module, operator_call, backward_node } kind;
    PythonFrame frame;  // Of the others, it has only the name, as the function.
    std::vector<TensorShape> shapes;
  };
  struct Open {
    std::int64_t end_ns;
    const Activity* activity;
    std::int64_t sequence;
  };

  std::uint32_t number_of(std::string key, Activity activity);
  std::vector<Open>& open_at(std::uint64_t thread, std::int64_t time_ns);
  const Caller* line_in(const std::vector<Open>& open);

  std::map<std::string, std::uint32_t, std::less<>> numbers_;
  std::vector<Activity> activities_;
  bool has_frames_ = false;
  std::map<std::uint64_t, std::vector<Open>> open_;
  std::map<std::int64_t, const Caller*> forward_lines_;
  const Caller* latest_line_ = nullptr;
  CallerTable callers_;
};

}  // namespace warpbound

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "analyzer/inputs/traces/host/traced_callers.hpp"
#include "analyzer/inputs/traces/spilling_sorter.hpp"

namespace warpbound {

// Finds the operators and annotations that were open at each CUDA call of a trace. A trace lists them thread by
// thread, far from the calls, so they may come in any order.
class HostEvents {
 public:
  struct Call {
    std::vector<std::string> scopes;  // The outermost comes first, and none is repeated.
    bool launches_graph = false;
    const Caller* caller = nullptr;
  };

  // What a PyTorch trace says of an operator's call.
  struct OperatorFacts {
    std::vector<TensorShape> shapes;
    std::int64_t sequence = -1;
  };

  void add_scope(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::string_view name,
                 bool is_annotation, std::optional<OperatorFacts> facts = {});
  void add_frame(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::string_view name);
  void add_call(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::int64_t correlation,
                bool launches_graph);

  // Marks a thread that runs backward(). In a trace with operators, their names show this too.
  void add_autograd_thread(std::uint64_t thread) { autograd_threads_.insert(thread); }

  // Call this after everything is added, with rising ids. The result is empty for a call that the trace lacks.
  Call call(std::int64_t correlation);

  [[nodiscard]] bool has_frames() const { return callers_.has_frames(); }
  [[nodiscard]] bool dropped_names() const { return dropped_names_; }

 private:
  // A model's modules and operators nest about ten deep.
  static constexpr std::size_t kDeepest = 32;
  using NameId = std::uint16_t;

  struct Event {
    std::uint64_t thread = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
    std::int64_t correlation = 0;  // of a call; an operator has its sequence number here
    NameId name = 0;
    std::uint32_t activity = 0;  // as TracedCallers numbers them
    bool is_frame = false;
    bool is_call = false;
    bool is_annotation = false;
    bool launches_graph = false;

    // Of those that start together, the outer comes first.
    bool operator<(const Event& other) const {
      return std::tie(start_ns, other.end_ns) < std::tie(other.start_ns, end_ns);
    }
  };

  struct PlacedCall {
    std::int64_t correlation = 0;
    std::array<NameId, kDeepest> scopes{};
    std::uint8_t depth = 0;
    bool launches_graph = false;
    const Caller* caller = nullptr;

    bool operator<(const PlacedCall& other) const { return correlation < other.correlation; }
  };

  using OpenScopes = std::map<std::uint64_t, std::vector<Event>>;  // Each thread's open scopes, the outermost first.

  void place_calls();
  [[nodiscard]] bool is_in_backward(std::uint64_t thread, const std::vector<Event>& scopes) const;
  [[nodiscard]] std::vector<Event> annotations_around_backward(const Event& call, OpenScopes& open) const;

  std::map<std::string, NameId, std::less<>> ids_;
  std::vector<std::string> names_;
  std::set<std::uint64_t> autograd_threads_;
  int annotation_names_ = 0;
  int operator_names_ = 0;
  bool dropped_names_ = false;
  TracedCallers callers_;
  SpillingSorter<Event> events_;
  SpillingSorter<PlacedCall> calls_;
  bool placed_ = false;
  std::optional<PlacedCall> next_call_;
};

}  // namespace warpbound

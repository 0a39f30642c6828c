#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "analyzer/inputs/traces/host/host_events.hpp"
#include "analyzer/inputs/traces/migrations.hpp"
#include "analyzer/inputs/traces/spilling_sorter.hpp"
#include "analyzer/inputs/traces/trace.hpp"

namespace warpbound {

// When and where a kernel or a copy ran.
struct TracedSpan {
  int gpu = 0;
  std::optional<std::int64_t> start_ns;
  double time_us = 0;
  std::optional<std::int64_t> correlation;  // The id that it shares with the API call that launched it.
};

struct TracedKernel {
  std::string_view name;
  LaunchShape shape;
  std::optional<std::int64_t> static_shared_bytes;
  std::optional<int> registers;
  bool in_graph = false;
};

// Times are limited to this, so that the sum of two fits in 64 bits.
constexpr double kLatestNs = 4e18;

// The result is unset if a dimension is missing or 0. Throws an InputError for a size that no launch has.
std::optional<Dim3> traced_size(std::optional<double> x, std::optional<double> y, std::optional<double> z);

// Does the same for a count of registers or bytes, which may be 0.
std::optional<int> traced_count(std::optional<double> value, std::string_view what);

// Classifies a copy or fill by its name: "Memcpy HtoD (Pageable -> Device)", "[CUDA memcpy Device-to-Host]", "[CUDA
// memcpy Unified Host-to-Device]".
Transfers copy_named(std::string_view name, double bytes);

// Classifies a copy whose kinds of memory are known. One between pinned and managed memory counts as pinned.
CopyKind copy_kind_of(CopyDirection direction, bool pinned, bool managed);

// Turns the events of one process, in any order, into groups of launches and a timeline.
class TraceBuilder {
 public:
  HostEvents& host() { return host_; }
  void add_kernel(const TracedSpan& span, const TracedKernel& kernel);
  void add_copy(const TracedSpan& span, const Transfers& copy);
  void add_page_faults(const TracedSpan& span);

  [[nodiscard]] bool has_kernels() const { return !names_.empty(); }

  // Call this once, after everything is added. It sets the trace's kernels and program.
  void finish(Trace& trace);

 private:
  // A kernel or a copy. These are sorted into the order of their API calls.
  struct Work {
    std::int64_t turn = 0;  // Its correlation id, or else that of the work before it.
    std::int64_t place = 0;
    TracedSpan span;
    LaunchRecord launch;
    std::optional<Transfers> copy;

    bool operator<(const Work& other) const { return std::tie(turn, place) < std::tie(other.turn, other.place); }
  };

  void add(Work work);

  std::int64_t added_ = 0;
  std::int64_t last_turn_ = 0;
  bool has_starts_ = true;
  std::set<std::string, std::less<>> names_;  // The launches' names point into this.
  HostEvents host_;
  Migrations migrations_;
  SpillingSorter<Work> work_;
};

}  // namespace warpbound

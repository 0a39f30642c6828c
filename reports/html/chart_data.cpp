#include "reports/html/chart_data.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/occupancy/cliffs.hpp"
#include "models/queueing/littles_law.hpp"
#include "models/wording/labels.hpp"
#include "reports/labels.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

Json modelled_curve(const Ceilings& ceilings, double read_share) {
  std::vector<std::array<double, 2>> points;
  for (const double share : {0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.99}) {
    points.push_back(
        {modelled_bytes_in_flight(ceilings, read_share, share), share * ceilings.dram_gb_per_s(read_share)});
  }
  return encode(points);
}

// A staircase needs only the ends of its steps.
Json corners_of(const Curve& curve) {
  std::vector<std::array<double, 2>> corners;
  const auto& points = curve.points;
  for (std::size_t at = 0; at < points.size(); ++at) {
    const bool is_end = at == 0 || at + 1 == points.size();
    if (is_end || points[at - 1][1] != points[at][1] || points[at + 1][1] != points[at][1])
      corners.push_back(points[at]);
  }
  return encode(corners);
}

Json placing(bool has_place, std::string_view note) { return {{"place", has_place}, {"note", note}}; }

}  // namespace

Json modelled_curves(const DeviceProfile& device) {
  const Ceilings ceilings = ceilings_of(device);
  return {{"dram_read", modelled_curve(ceilings, 1)}, {"dram_copy", modelled_curve(ceilings, 0.5)}};
}

Json littles_law_placing(const KernelReport& kernel) {
  // Beyond this share of the reads, the latency of the other loads no longer stands for all.
  constexpr double few_in_bulk = 0.1;
  constexpr double most = 0.5;
  const Counters& counted = kernel.observation.counters;
  if (reads_in_bulk(counted) || counted.ratio(Counter::bulk_bytes_read, Counter::l2_bytes_read) > few_in_bulk)
    return placing(false, "No dot is drawn: it reads by bulk copies, which no counter sees in flight.");
  const auto in_flight = kernel.assessment.littles_law.bytes_in_flight_per_sm;
  if (!in_flight) return placing(false, "No dot is drawn: its reads in flight are not known.");
  if (*in_flight <= 0) return placing(false, "No dot is drawn: it reads nothing.");
  if (kernel.observation.simulation) return placing(true, "The point is predicted.");
  const auto from_dram = counted.ratio(Counter::dram_bytes_read, Counter::l2_bytes_read);
  const LittlesLaw& law = kernel.assessment.littles_law;
  const bool waits_little = law.latency_cycles && law.latency_cycles < most * law.idle_latency_cycles.value_or(0);
  if (waits_little || (from_dram && *from_dram < most))
    return placing(true, "Caches serve most of its loads, so the curves of DRAM do not bind it.");
  return placing(true, "");
}

Json roof_point(const KernelReport& kernel) {
  const auto& shares = kernel.assessment.utilization;
  const auto pipes = all_of<Pipe>();
  const Unit busiest = unit_of(*std::max_element(
      pipes.begin(), pipes.end(), [&](Pipe a, Pipe b) { return shares[unit_of(a)] < shares[unit_of(b)]; }));
  const auto on_dram = shares[Unit::dram];
  const auto on_pipe = shares[busiest];
  if (!on_dram || !on_pipe || std::max(*on_dram, *on_pipe) <= 0) return {};
  return {{"pipe", unit_label(busiest)}, {"pipe_share", encode(on_pipe)}, {"dram_share", encode(on_dram)}};
}

std::optional<std::string> fitting_note(const KernelReport& kernel) {
  const Observation& observation = kernel.observation;
  if (kernel.assessment.what_if.occupancy.empty() || !(observation.time_us || !observation.counters.empty()))
    return std::nullopt;
  const auto unfitted_us = kernel.assessment.predicted_time_us;
  return concat("The curve is fitted to the measured time, so only its shape is a prediction.",
                unfitted_us ? concat(" Unfitted, the model gives ", time_text(*unfitted_us), " there.") : "");
}

Json stall_shares(const Counters& counters) {
  constexpr double worth_a_bar = 0.005;
  Json shares = Json::object();
  for (const auto& [stall, share] : shares_of_warp_time(counters)) {
    if (share >= worth_a_bar) shares[stall] = encode(share);
  }
  return shares;
}

std::optional<std::size_t> OccupancyCurveSets::index_of(const KernelReport& kernel, const DeviceProfile* device) {
  const Observation& observation = kernel.observation;
  const Architecture* arch = device != nullptr ? &device->limits() : find_architecture(observation.arch.value_or(""));
  const double threads = block_size_of(kernel).value_or(0);
  // Without the registers, the curves would be those of a kernel that needs none.
  if (arch == nullptr || threads < 1 || !observation.resources.registers) return std::nullopt;
  BlockNeeds needs = block_needs(observation, *arch, static_cast<std::int64_t>(threads));
  // The driver would choose a carveout anew for each point, unless it was pinned to one that costs blocks.
  const std::optional<int> carveout = std::exchange(needs.carveout_percent, std::nullopt);
  if (residency(*arch, needs).blocks != kernel.assessment.occupancy.blocks_per_sm) needs.carveout_percent = carveout;
  const int bound = most_threads(observation, *arch);
  const auto [entry, is_new] =
      index_by_needs_.emplace(concat(kernel.device.value_or(-1), " ", arch->name, " ", needs.threads, " ",
                                     needs.registers, " ", needs.shared_bytes(), " ", needs.barriers, " ",
                                     needs.cluster_blocks, " ", needs.carveout_percent.value_or(-1), " ", bound),
                              sets_.size());
  if (!is_new) return entry->second;
  for (Curve& curve : sets_.emplace_back(occupancy_curves(*arch, needs))) {
    if (curve.name == "block_size") std::erase_if(curve.points, [&](const auto& point) { return point[0] > bound; });
  }
  return entry->second;
}

Json OccupancyCurveSets::json() const {
  Json all = Json::array();
  for (const std::vector<Curve>& curves : sets_) {
    Json by_name;
    for (const Curve& curve : curves) by_name[curve.name] = corners_of(curve);
    all.push_back(std::move(by_name));
  }
  return all;
}

}  // namespace warpbound

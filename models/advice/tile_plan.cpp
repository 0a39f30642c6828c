#include "models/advice/tile_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/advice/floor.hpp"
#include "models/advice/kernel_kind.hpp"
#include "models/advice/triton_shapes.hpp"
#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

constexpr int kLeastSide = 16;  // of a product in Triton

// The FP32 results that stay in registers.
double sums_of(const Tiling& tiling) {
  const double rows = tiling.tile[0], columns = tiling.tile[1];
  return rows * tiling.products * (tiling.is_chained ? (columns + tiling.depth) / 2 : columns);
}

// Attention keeps its rows, and streams two tiles of the columns.
double stage_bytes_of(const Tiling& tiling) {
  const double columns = tiling.tile[1];
  return (tiling.is_chained ? 2 * columns : tiling.tile[0] + tiling.products * columns) * tiling.depth *
         tiling.element_bytes;
}

double multiplies_of(const Tiling& tiling) {
  return static_cast<double>(tiling.tile[0]) * tiling.tile[1] * tiling.depth;
}

}  // namespace

TilePlan::TilePlan(const Workload& workload, double round_cycles, double rounds)
    : workload_(&workload),
      own_(workload.observation.tiling.value_or(Tiling{})),
      tiling_(own_),
      warps_(workload.needs.warps()),
      round_cycles_(round_cycles),
      rounds_(rounds) {}

std::optional<TilePlan> TilePlan::of(const FindingContext& context) {
  const Workload& workload = context.workload;
  const std::optional<Tiling>& tiling = workload.observation.tiling;
  // On the FP32 pipe a product's operands take far more registers than these plans allow for.
  if (!tiling || tiling->products == 0 || !tiling->stages || !multiplies_matrices(context)) return std::nullopt;
  const double rounds = std::max(1.0, context.counters().or_zero(Counter::l2_bytes_read) / stage_bytes_of(*tiling));
  const double busiest_us = std::max(multiplying_us(context), context.demand().busy_us[Unit::dram]);
  return TilePlan(workload, busiest_us * workload.device.clock_mhz * workload.device.sms / rounds,
                  rounds / static_cast<double>(workload.blocks));
}

double TilePlan::shared_bytes() const {
  // A persistent kernel stores one tile while it loads the next, so that tile cannot borrow the stages' room.
  const auto planned = [&](const Tiling& tiling) {
    const int kept_columns = tiling.is_chained           ? tiling.depth * tiling.products / 2
                             : is_persistent(*workload_) ? tiling.tile[1]
                                                         : 0;
    return tiling.stages.value_or(1) * stage_bytes_of(tiling) +
           static_cast<double>(tiling.tile[0]) * kept_columns * tiling.element_bytes;
  };
  return planned(tiling_) + std::max(0.0, static_cast<double>(workload_->needs.shared_bytes()) - planned(own_));
}

int TilePlan::blocks_per_sm() const {
  const double growth = sums_of(tiling_) / warps_ / (sums_of(own_) / workload_->needs.warps());
  return blocks_per_sm_with(*workload_,
                            {.threads = warps_ * kWarpSize,
                             .registers = std::min(kMostRegisters, registers_with_more_sums(*workload_, growth)),
                             .shared_bytes = shared_bytes()});
}

// Little's Law: the stages in flight last the SM as long as one takes to arrive. Two more are being multiplied, and
// waiting to be refilled.
double TilePlan::stages_needed() const {
  constexpr double bytes_per_cycle = 64;  // into an SM
  constexpr double most_useful = 6;
  const double latency = workload_->device.dram_latency_cycles + stage_bytes_of(tiling_) / bytes_per_cycle;
  const double round = round_cycles_ * multiplies_of(tiling_) / multiplies_of(own_);
  const double resident =
      std::min<double>(blocks_per_sm(), static_cast<double>(divide_up(workload_->blocks, workload_->device.sms)));
  return std::min(most_useful, 2 + latency / std::max(1.0, round * resident));
}

std::optional<TilePlan> TilePlan::with_stages_from(int fewest) const {
  // A warp waits for its softmax, and before Hopper for its products, so a scheduler needs another one meanwhile.
  const bool needs_other_warps =
      tiling_.is_chained || compute_capability(workload_->profile.arch) < kFirstWithWarpGroupProducts;
  std::optional<TilePlan> best;
  TilePlan plan = *this;
  for (plan.tiling_.stages = fewest; plan.blocks_per_sm() > 0; plan.tiling_.stages = plan.stages() + 1) {
    const auto has_lone_warps = [](const TilePlan& one) {
      return one.blocks_per_sm() * one.warps_ <= kSchedulersPerSm;
    };
    if (needs_other_warps && best && has_lone_warps(plan) && !has_lone_warps(*best)) break;
    best = plan;
    if (plan.stages() >= plan.stages_needed()) break;
  }
  return best;
}

std::optional<TilePlan> TilePlan::with_warps_and_stages() const {
  // Half of a thread's registers, and so half of the SM's at most, are left for its operands and addresses.
  constexpr double most_sums = 128;
  TilePlan plan = *this;
  const double sums = sums_of(tiling_);
  if (2 * sums > workload_->profile.limits().registers_per_sm) return std::nullopt;
  const auto warps = static_cast<unsigned>(std::ceil(sums / most_sums / kWarpSize));
  plan.warps_ = std::max(kUsualWarps, static_cast<int>(std::bit_ceil(warps)));
  plan.warps_ = std::min(plan.warps_, useful_warps());
  if (plan.overflows_registers()) return std::nullopt;
  return plan.with_stages_from(2);
}

std::optional<TilePlan> TilePlan::grown(double growth) const {
  TilePlan plan = *this;
  int &rows = plan.tiling_.tile[0], &columns = plan.tiling_.tile[1];
  // In attention only more rows save loads. In a product, one instruction takes many columns but a fixed count of rows.
  // The grid's second axis usually runs along the columns, and then shows where the matrix ends.
  const Dim3 grid = workload_->observation.launch.grid.value_or(Dim3{});
  const auto is_at_last_column = [&] { return growth > 1 && own_.grid_axes == 2 && columns >= own_.tile[1] * grid[1]; };
  const auto has_too_few_rows = [&] {
    return rows < columns || (rows == columns && (tiling_.is_chained || is_at_last_column()));
  };
  for (auto step = std::lround(std::log2(growth)); step > 0; --step) (has_too_few_rows() ? rows : columns) *= 2;
  for (auto step = std::lround(std::log2(growth)); step < 0; ++step) (has_too_few_rows() ? columns : rows) /= 2;
  if (std::min(rows, columns) < kLeastSide) return std::nullopt;
  const std::optional<TilePlan> deeper = plan.deepened();
  return deeper ? deeper : plan.with_warps_and_stages();
}

std::optional<TilePlan> TilePlan::deepened() const {
  // The depth of attention's first product is the size of a head.
  if (tiling_.is_chained || tiling_.depth * tiling_.element_bytes >= kLineBytes) return std::nullopt;
  TilePlan plan = *this;
  plan.tiling_.depth = kLineBytes / tiling_.element_bytes;
  // The deeper tile must still leave a loop, and above all not pass the matrices' end.
  if (rounds_ * own_.depth < 2 * plan.tiling_.depth) return std::nullopt;
  return plan.with_warps_and_stages();
}

std::optional<TilePlan> TilePlan::with_more_stages() const {
  const std::optional<TilePlan> plan = stages() < stages_needed() ? with_stages_from(stages() + 1) : std::nullopt;
  // A short loop spends much of its time filling its stages and storing its sums, which only another block can hide.
  constexpr double rounds_per_stage = 3;
  const bool is_left_alone = plan && plan->blocks_per_sm() == 1 && blocks_per_sm() > 1 &&
                             workload_->blocks > workload_->device.sms && rounds_ < rounds_per_stage * plan->stages();
  return is_left_alone ? std::nullopt : plan;
}

std::optional<TilePlan> TilePlan::with_room_for(int blocks) const {
  TilePlan plan = *this;
  while (plan.stages() > 2 && plan.blocks_per_sm() < blocks) plan.tiling_.stages = plan.stages() - 1;
  // Attention waits for each product before its softmax, and so frees a stage sooner.
  const bool covers_latency = plan.stages() + (tiling_.is_chained ? 1 : 0) >= plan.stages_needed();
  return plan.blocks_per_sm() >= blocks && covers_latency ? std::optional(plan) : std::nullopt;
}

std::optional<TilePlan> TilePlan::without_spills() const {
  if (auto wider = with_warps_and_stages(); wider && wider->warps_ > warps_) return wider;
  const std::optional<TilePlan> half = grown(1.0 / 2);
  return half ? half : grown(1.0 / 4);
}

int TilePlan::useful_warps() const {
  constexpr int most_warps = 32;
  return tiling_.is_chained ? std::max(kUsualWarps, tiling_.tile[0] / kLeastSide) : most_warps;
}

double TilePlan::sums() const { return sums_of(tiling_); }

bool TilePlan::overflows_registers() const { return sums_of(tiling_) >= kMostRegisters * warps_ * kWarpSize; }

double TilePlan::traffic() const {
  return stage_bytes_of(tiling_) / multiplies_of(tiling_) / (stage_bytes_of(own_) / multiplies_of(own_));
}

Suggestion TilePlan::change() const {
  return {.tile = if_other(tiling_.tile, own_.tile),
          .tile_depth = if_other(tiling_.depth, own_.depth),
          .num_warps = if_other(warps_, workload_->needs.warps()),
          .num_stages = if_other(stages(), own_.stages.value_or(1))};
}

}  // namespace warpbound

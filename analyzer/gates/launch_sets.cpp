#include "analyzer/gates/launch_sets.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analyzer/gates/comparison.hpp"
#include "models/base/demangle.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

// A class whose share of the launches moves by more than this is no longer the same work.
constexpr double kMostShiftOfAClass = 0.1;
// One launch that is cold or pre-empted may take this much more than the others, or twice their time.
constexpr double kStrayUs = 50;

using Rows = std::vector<const KernelReport*>;

double launches_of(const KernelReport* row) { return static_cast<double>(*row->observation.timing.launch_count); }

double total_us_of(const KernelReport* row) { return total_time_us_of(*row); }

double spread_us_of(const KernelReport* row) { return total_us_of(row) * row->observation.timing.spread.value_or(0); }

template <class Figure>
double sum_of(const Rows& rows, Figure figure) {
  double sum = 0;
  for (const KernelReport* row : rows) sum += figure(row);
  return sum;
}

// Rows of the baseline and of the input.
struct Sides {
  Rows before, after;

  [[nodiscard]] bool has_both() const { return !before.empty() && !after.empty(); }
  [[nodiscard]] double old_launches() const { return sum_of(before, launches_of); }
  [[nodiscard]] double new_launches() const { return sum_of(after, launches_of); }

  void add(const Sides& more) {
    before.insert(before.end(), more.before.begin(), more.before.end());
    after.insert(after.end(), more.after.begin(), more.after.end());
  }
};

struct ShapeKey {
  int rank = 0;
  std::string name;
  std::optional<Dim3> grid, block;
  std::int64_t dynamic_shared_bytes = 0;

  auto operator<=>(const ShapeKey&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

using Shapes = std::map<ShapeKey, Sides>;

Shapes shapes_of(const Report& baseline, const Report& report) {
  const auto has_ranks = [](const Report& each) {
    return std::any_of(each.runs.begin(), each.runs.end(), [](const Run& run) { return run.rank.has_value(); });
  };
  const bool by_rank = has_ranks(baseline) && has_ranks(report);
  Shapes shapes;
  for (const auto& [side, rows] : {std::pair{&baseline, &Sides::before}, {&report, &Sides::after}}) {
    for (const KernelReport& row : side->kernels) {
      if (!is_recorded(row.observation)) continue;
      const LaunchShape& launch = row.observation.launch;
      const ShapeKey key{by_rank ? side->runs.at(row.run).rank.value_or(0) : 0, name_without_signature(row.observation),
                         launch.grid, launch.block, launch.dynamic_shared_bytes.value_or(0)};
      (shapes[key].*rows).push_back(&row);
    }
  }
  return shapes;
}

// Estimates how much longer the input's run is, from the launches of the kernels that kept their shapes.
double run_length_ratio(const Shapes& shapes) {
  std::map<std::string_view, Sides> kernels;
  for (const auto& [key, sides] : shapes) kernels[key.name].add(sides);
  for (const auto& [key, sides] : shapes) {
    if (!sides.has_both()) kernels.erase(key.name);
  }
  std::vector<double> ratios;
  for (const auto& [name, sides] : kernels) ratios.push_back(sides.new_launches() / sides.old_launches());
  if (ratios.empty()) return 1;
  std::sort(ratios.begin(), ratios.end());
  return std::clamp(1.0, ratios[(ratios.size() - 1) / 2], ratios[ratios.size() / 2]);
}

// The shapes that lost or gained launches.
struct Movement {
  Sides lost, gained;

  void add(const Sides& shape, double gained_launches) {
    if (gained_launches < 0) lost.add(shape);
    if (gained_launches > 0) gained.add(shape);
  }
};

class SetMaker {
 public:
  SetMaker(const Report& report, const Rows& partners, double run_ratio)
      : report_(report), partners_(partners), run_ratio_(run_ratio) {}

  void add_shape(const Sides& shape) {
    for (const Rows* rows : {&shape.before, &shape.after}) result_.of_a_kept_shape.insert(rows->begin(), rows->end());
    if (has_only_lost_launches(shape)) return;
    const double shift = shift_of_classes(shape);
    const bool is_alike = shift <= kMostShiftOfAClass;
    if (!is_alike) result_.untimed.insert(shape.after.begin(), shape.after.end());
    // A collective's longest launches are its waits for other GPUs.
    if (is_alike && shape.after.front()->observation.is_collective) return;
    LaunchSet set = set_of(shape);
    const double mean_us = sum_of(shape.before, total_us_of) / shape.old_launches();
    set.least_expected_us = std::min(set.least_expected_us, mean_us * shape.new_launches());
    set.most_expected_us = std::max(set.most_expected_us, mean_us * shape.new_launches());
    // The rows' own medians are compared too, so this need only see what several slow launches add.
    if (shift == 0) set.noise_us = std::max({set.noise_us, kStrayUs, mean_us});
    keep(std::move(set), shape);
  }

  // The result is negative for a shape that lost launches, and 0 if the run's length explains the change.
  [[nodiscard]] double gained_launches(const Sides& shape) const {
    const double gained = shape.new_launches() - shape.old_launches() * scale_of(shape);
    return std::abs(gained) < 1 ? 0 : gained;
  }

  void add_moved(const Movement& movement, bool is_guess) {
    Sides moved = movement.lost;
    moved.add(movement.gained);
    const auto threads = [](const KernelReport* row) { return launches_of(row) * threads_of(row->observation); };
    const double old_us = sum_of(moved.before, total_us_of), new_us = sum_of(moved.after, total_us_of);
    const bool is_alike =
        is_guess || may_be_same_work(sum_of(moved.after, threads) / sum_of(moved.before, threads), new_us / old_us);
    // It proves nothing that much less work takes less time.
    if (!is_alike && new_us < old_us) return;
    // Where one row became one other, the rules for two rows apply as well.
    if (moved.before.size() == 1 && moved.after.size() == 1 && partner_of(moved.after[0]) == moved.before[0] &&
        gained_launches(moved) == 0)
      result_.untimed.erase(moved.after[0]);
    LaunchSet set = set_of(moved);
    set.is_guess = is_guess || !is_alike;
    if (is_guess) set.summary += " of kernels such as " + kernel_label(moved.before.front()->observation);
    keep(std::move(set), moved);
  }

  void add_new_shape(const Sides& shape) {
    for (const KernelReport* row : shape.after) {
      if (partner_of(row) != nullptr && is_recorded(partner_of(row)->observation)) result_.untimed.insert(row);
    }
  }

  LaunchSets finish() { return std::move(result_); }

 private:
  [[nodiscard]] int index_of(const KernelReport* row) const { return static_cast<int>(row - report_.kernels.data()); }
  [[nodiscard]] const KernelReport* partner_of(const KernelReport* row) const { return partners_[index_of(row)]; }

  // The run's length explains no more than the change in these launches themselves.
  [[nodiscard]] double scale_of(const Sides& sides) const {
    if (!sides.has_both()) return 1;
    const double own = sides.new_launches() / sides.old_launches();
    return std::clamp(run_ratio_, std::min(1.0, own), std::max(1.0, own));
  }

  // One class has as many launches as before, so the run is as long, and no class has more. Their mean may then rise
  // although nothing is slower.
  [[nodiscard]] bool has_only_lost_launches(const Sides& shape) const {
    bool any_kept = false;
    for (const KernelReport* row : shape.after) {
      const KernelReport* partner = partner_of(row);
      if (std::ranges::count(shape.before, partner) == 0 || launches_of(row) > launches_of(partner)) return false;
      any_kept |= launches_of(row) == launches_of(partner);
    }
    return any_kept && shape.new_launches() < shape.old_launches() &&
           sum_of(shape.after, total_us_of) < sum_of(shape.before, total_us_of);
  }

  // Returns the largest change in a class's share of the launches, or 1 if the classes themselves differ.
  [[nodiscard]] double shift_of_classes(const Sides& shape) const {
    const std::set<const KernelReport*> before(shape.before.begin(), shape.before.end());
    if (before.size() != shape.after.size()) return 1;
    const double old_launches = shape.old_launches(), new_launches = shape.new_launches();
    double shift = 0;
    for (const KernelReport* row : shape.after) {
      const KernelReport* partner = partner_of(row);
      if (!before.contains(partner)) return 1;
      shift = std::max(shift, std::abs(launches_of(row) / new_launches - launches_of(partner) / old_launches));
    }
    return shift;
  }

  [[nodiscard]] LaunchSet set_of(const Sides& sides) const {
    const double old_us = sum_of(sides.before, total_us_of), scale = scale_of(sides);
    LaunchSet set{.time_us = sum_of(sides.after, total_us_of),
                  .least_expected_us = old_us * scale,
                  .most_expected_us = old_us * scale};
    std::multimap<double, int, std::greater<>> by_gain;
    for (const KernelReport* row : sides.after) {
      const KernelReport* partner = partner_of(row);
      const double had_us = partner != nullptr && is_recorded(partner->observation) ? total_us_of(partner) : 0;
      by_gain.emplace(total_us_of(row) - had_us, index_of(row));
    }
    for (const auto& entry : by_gain) set.rows.push_back(entry.second);
    // Launches that became slower widen the input's spread, which must not excuse them. So only the baseline's counts
    // in full, and the input's as far as it leaves its sum uncertain.
    const auto error_us = [](const KernelReport* row) { return spread_us_of(row) / std::sqrt(launches_of(row)); };
    set.spread_us = (scale * sum_of(sides.before, error_us) + sum_of(sides.after, error_us)) / 2;
    const double chance_us = std::max(scale * sum_of(sides.before, spread_us_of), set.spread_us);
    set.noise_us = std::max(std::min(chance_us, kMostNoise * scale * old_us), kLeastNoiseUs);
    const auto launches = static_cast<std::int64_t>(sides.new_launches());
    set.summary = concat(time_text(set.time_us), " in ", count_text(launches), launches == 1 ? " launch" : " launches",
                         ", against ", time_text(old_us), " in ", number_text(sides.old_launches()));
    return set;
  }

  void keep(LaunchSet set, const Sides& sides) {
    for (const Rows* rows : {&sides.before, &sides.after}) result_.in_a_set.insert(rows->begin(), rows->end());
    result_.sets.push_back(std::move(set));
  }

  const Report& report_;
  const Rows& partners_;
  double run_ratio_;
  LaunchSets result_;
};

}  // namespace

bool is_recorded(const Observation& observation) {
  const Timing& timing = observation.timing;
  return observation.time_us > 0.0 && timing.launch_count > 0 &&
         (timing.total_us ? *timing.total_us > 0 : !observation.origin);
}

// Nsight Compute gives no total, but its time is a mean.
double total_time_us_of(const KernelReport& row) {
  return row.observation.timing.total_us.value_or(*row.observation.time_us * launches_of(&row));
}

Judgement judge_launch_set(const LaunchSet& set, double limit, double excused_us) {
  const double excess_us = set.time_us - excused_us - (1 + limit) * set.most_expected_us;
  if (excess_us <= set.noise_us) return {};
  const std::string figures =
      concat(set.summary, ": ", pace_text(set.time_us / set.most_expected_us - 1), " (allowed are ",
             percent_text(limit), " and ", time_text(set.noise_us), " of noise)");
  if (set.is_guess) return {Judgement::Kind::lost_figure, "it may have taken over other launches: " + figures};
  if (excess_us <= set.spread_us) return {Judgement::Kind::lost_figure, "too noisy to tell: " + figures};
  return {Judgement::Kind::broken, figures};
}

LaunchSets launch_sets(const Report& baseline, const Report& report, const Rows& partners) {
  const Shapes shapes = shapes_of(baseline, report);
  SetMaker maker(report, partners, run_length_ratio(shapes));
  std::map<std::pair<int, std::string_view>, Movement> by_template;
  for (const auto& [key, shape] : shapes) {
    if (shape.has_both()) {
      maker.add_shape(shape);
    } else {
      maker.add_new_shape(shape);
    }
    by_template[{key.rank, without_template_arguments(key.name)}].add(shape, maker.gained_launches(shape));
  }
  // Launches that moved from one shape or template instance to another are the same work. Those left over only may be.
  std::map<int, Movement> left_over;
  for (auto& [key, movement] : by_template) {
    if (movement.lost.before.empty() || movement.gained.after.empty()) {
      left_over[key.first].lost.add(movement.lost);
      left_over[key.first].gained.add(movement.gained);
    } else {
      maker.add_moved(movement, false);
    }
  }
  for (const auto& [rank, movement] : left_over) {
    if (!movement.lost.before.empty() && !movement.gained.after.empty()) maker.add_moved(movement, true);
  }
  return maker.finish();
}

}  // namespace warpbound

#include "models/step_advice/program_lines.hpp"

#include <algorithm>

#include "models/step_advice/chains.hpp"

namespace warpbound {
namespace {

// A line has a floor if this share of its time has one. The rest counts as it is.
constexpr double kLeastKnownShare = 0.8;

struct LineSums {
  ProgramLine line;
  EnumMap<Verdict, double> verdicts_us;
  double backward_us = 0;
  double floor_us = 0;
  double unknown_us = 0;
};

std::optional<double> floor_of_kernels(const StepView& view, int index) {
  double floor_us = 0;
  for (const StepWork& work : view[index].work) {
    const KernelReport* kernel = view.kernel_of(work);
    if (work.kind == WorkKind::kernel && (kernel == nullptr || !kernel->assessment.floor_us)) return std::nullopt;
    if (work.kind == WorkKind::upload || work.kind == WorkKind::download) return std::nullopt;
    floor_us += kernel != nullptr ? kernel->assessment.floor_us.value_or(0) : work.time_us;
  }
  return floor_us;
}

// The floor of operations that could be fused is that of the one kernel.
std::vector<std::optional<double>> floors_of(const StepView& view) {
  std::vector<std::optional<double>> floors_us(view.size());
  for (int index = 0; index < view.size(); ++index) {
    const std::optional<double> flops = view.device != nullptr ? product_flops(view[index]) : std::nullopt;
    const auto arithmetic_us = flops ? view.arithmetic_us(*flops, view[index].reads.back().type, true) : std::nullopt;
    floors_us[index] =
        arithmetic_us ? std::max(*arithmetic_us, view.dram_us(view.bytes(index))) : floor_of_kernels(view, index);
  }
  for (const Chain& chain : view.device != nullptr ? chains_of(view) : std::vector<Chain>()) {
    const double time_us = view.time_us(chain.operations);
    for (const int index : chain.operations)
      floors_us[index] = time_us > 0 ? chain.floor_us * view.time_us({index}) / time_us : 0;
  }
  return floors_us;
}

class LineTable {
 public:
  LineSums& at(const Caller& caller) {
    const ProgramLine line{caller.file, caller.line, caller.source, caller.module};
    return sums_.try_emplace({caller.file, caller.line, caller.module}, LineSums{line}).first->second;
  }

  void add_step(const StepView& view) {
    for (auto& entry : sums_) {
      entry.second = {entry.second.line};
      entry.second.line.step_us = 0;
    }
    const std::vector<std::optional<double>> floors_us = floors_of(view);
    for (int index = 0; index < view.size(); ++index) {
      const std::optional<Caller>& caller = view[index].caller;
      double time_us = 0;
      for (const StepWork& work : view[index].work) time_us += std::max(0.0, work.time_us - work.hidden_us);
      if (!caller || time_us <= 0) continue;
      LineSums& sums = at(*caller);
      sums.line.step_us = sums.line.step_us.value_or(0) + time_us;
      sums.backward_us += caller->backward ? time_us : 0;
      sums.floor_us += std::min(time_us, floors_us[index].value_or(time_us));
      sums.unknown_us += floors_us[index] ? 0 : time_us;
      for (const StepWork& work : view[index].work) {
        const KernelReport* kernel = view.kernel_of(work);
        sums.verdicts_us[kernel != nullptr ? kernel->assessment.bottleneck.verdict : Verdict::unknown] += work.time_us;
        // Rows have only the kernels.
        if (work.kind != WorkKind::kernel) sums.line.total_us += work.time_us * static_cast<double>(view.step.count);
      }
    }
  }

  [[nodiscard]] std::vector<ProgramLine> lines() const {
    std::vector<ProgramLine> all;
    for (const auto& entry : sums_) {
      const LineSums& sums = entry.second;
      ProgramLine& line = all.emplace_back(sums.line);
      const double time_us = line.ranked_us();
      if (time_us <= 0) continue;
      line.backward_share = sums.backward_us / time_us;
      if (sums.unknown_us <= (1 - kLeastKnownShare) * time_us) line.floor_us = sums.floor_us;
      line.verdict =
          std::ranges::max(all_of<Verdict>(), {}, [&](Verdict verdict) { return sums.verdicts_us[verdict]; });
    }
    std::ranges::stable_sort(all, std::greater(),
                             [](const ProgramLine& line) { return std::pair(line.ranked_us(), line.total_us); });
    return all;
  }

 private:
  std::map<std::tuple<std::string, int, std::optional<std::string>>, LineSums> sums_;
};

}  // namespace

std::vector<ProgramLine> program_lines(const std::vector<const KernelReport*>& kernels, const StepView* view) {
  LineTable table;
  for (const KernelReport* kernel : kernels) {
    const std::optional<double> over_floor = kernel->time_over_floor();
    for (const Caller& caller : kernel->observation.callers) {
      LineSums& sums = table.at(caller);
      sums.line.total_us += caller.total_us;
      sums.verdicts_us[kernel->assessment.bottleneck.verdict] += caller.total_us;
      sums.backward_us += caller.backward ? caller.total_us : 0;
      sums.floor_us += caller.total_us / std::max(1.0, over_floor.value_or(1));
      sums.unknown_us += over_floor ? 0 : caller.total_us;
    }
  }
  if (view != nullptr) table.add_step(*view);
  return table.lines();
}

}  // namespace warpbound

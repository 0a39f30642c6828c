#include "models/summaries/equal_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

// An autotuner's variants share a name.
using CodeOfKernel = std::tuple<std::string, std::optional<int>, std::optional<std::int64_t>>;

struct ShapeInRun {
  double threads = 0;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<std::int64_t> dynamic_shared_bytes;
  int repeat = 0;  // A process with several GPUs has each shape once for each GPU.

  auto operator<=>(const ShapeInRun&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

using KernelsByShape = std::map<ShapeInRun, int>;

void add_by_shape(KernelsByShape& kernels, const LaunchShape& launch, int kernel) {
  const auto size = [](const std::optional<Dim3>& dimensions) {
    return static_cast<double>(dimensions ? volume(*dimensions) : 1);
  };
  ShapeInRun shape{size(launch.grid) * size(launch.block), launch.grid, launch.block, launch.dynamic_shared_bytes};
  while (!kernels.emplace(shape, kernel).second) ++shape.repeat;
}

// Returns the shapes that most runs have. More are added from the run with the most shapes, so that every run's kernels
// find a group.
std::set<ShapeInRun> usual_shapes(const std::map<int, KernelsByShape>& by_run) {
  std::map<ShapeInRun, std::size_t> uses;
  const KernelsByShape* richest = &by_run.begin()->second;
  for (const auto& [run, kernels] : by_run) {
    for (const auto& entry : kernels) ++uses[entry.first];
    if (kernels.size() > richest->size()) richest = &kernels;
  }
  std::set<ShapeInRun> usual;
  for (const auto& [shape, count] : uses) {
    if (2 * count > by_run.size()) usual.insert(shape);
  }
  for (auto entry = richest->rbegin(); usual.size() < richest->size(); ++entry) usual.insert(entry->first);
  return usual;
}

std::set<ShapeInRun>::iterator nearest_shape(const std::set<ShapeInRun>& shapes, const ShapeInRun& wanted) {
  const auto above = shapes.lower_bound(wanted);
  if (above == shapes.begin()) return above;
  const auto below = std::prev(above);
  return above == shapes.end() || wanted.threads < std::sqrt(below->threads * above->threads) ? below : above;
}

void group_by_shape(const std::map<int, KernelsByShape>& by_run, std::vector<std::vector<int>>& groups) {
  const std::set<ShapeInRun> usual = usual_shapes(by_run);
  std::map<ShapeInRun, std::vector<int>> by_shape;
  for (const auto& [run, kernels] : by_run) {
    std::set<ShapeInRun> vacant = usual;
    for (const auto& entry : kernels) vacant.erase(entry.first);
    for (const auto& [shape, kernel] : kernels)
      by_shape[usual.contains(shape) ? shape : vacant.extract(nearest_shape(vacant, shape)).value()].push_back(kernel);
  }
  for (auto& entry : by_shape) groups.push_back(std::move(entry.second));
}

}  // namespace

std::vector<std::vector<int>> equal_kernels(const Report& report, const std::vector<int>& runs) {
  const std::set<int> wanted(runs.begin(), runs.end());
  std::map<CodeOfKernel, std::map<int, KernelsByShape>> by_code;
  for (int index = 0; index < std::ssize(report.kernels); ++index) {
    const KernelReport& kernel = report.kernels[index];
    if (!wanted.contains(kernel.run)) continue;
    const Resources& resources = kernel.observation.resources;
    const CodeOfKernel code{base_key(kernel.observation), resources.registers, resources.static_shared_bytes};
    add_by_shape(by_code[code][kernel.run], kernel.observation.launch, index);
  }
  std::vector<std::vector<int>> groups;
  for (const auto& entry : by_code) group_by_shape(entry.second, groups);
  return groups;
}

}  // namespace warpbound

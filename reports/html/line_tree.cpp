#include "reports/html/line_tree.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "models/base/strings.hpp"
#include "reports/program_labels.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

struct TreeNode {
  Json facts = Json::object();
  double time_us = 0;
  std::map<std::string, TreeNode> children;

  // Adds the time to a child, whose key is its label unless the facts have another.
  TreeNode& add(const std::string& key, double more_us) {
    TreeNode& child = children[key];
    child.time_us += more_us;
    return child;
  }

  [[nodiscard]] Json listed() const {
    std::vector<Json> nodes;
    for (const auto& [key, child] : children) {
      Json& node =
          nodes.emplace_back(Json{{"label", key}, {"time_us", encode(child.time_us)}, {"children", child.listed()}});
      node.update(child.facts);
    }
    std::ranges::stable_sort(nodes, std::greater(), [](const Json& node) { return node["time_us"]; });
    return nodes;
  }
};

std::string operator_label(const Caller& caller) {
  std::vector<std::string> shapes;
  for (const TensorShape& shape : caller.shapes) {
    std::vector<std::string> sizes;
    for (const std::int64_t size : shape) sizes.push_back(concat(size));
    shapes.push_back(concat("[", join(sizes, ", "), "]"));
  }
  return concat(caller.operator_name.value_or(""), shapes.empty() ? "" : " ", join(shapes, " "),
                caller.backward ? " (backward)" : "");
}

// Returns the nodes of the line and of its module, which is the line's where there is none.
std::pair<TreeNode*, TreeNode*> nodes_of(TreeNode& root, const std::string& file, int line,
                                         const std::optional<std::string>& module, double time_us) {
  TreeNode& of_line = root.add(concat(file, ":", line), time_us);
  return {&of_line, module ? &of_line.add(*module, time_us) : &of_line};
}

}  // namespace

Json line_tree(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
               const std::function<std::ptrdiff_t(const KernelReport*)>& index_of) {
  TreeNode root;
  const auto add = [&](const Caller& caller, const KernelReport* kernel, const std::string& kind, double time_us) {
    TreeNode* node = nodes_of(root, caller.file, caller.line, caller.module, time_us).second;
    if (caller.operator_name) node = &node->add(operator_label(caller), time_us);
    TreeNode& leaf = node->add(kernel != nullptr ? kernel->key : kind, time_us);
    if (kernel != nullptr) leaf.facts["kernel"] = index_of(kernel);
  };
  std::map<int, const KernelReport*> by_row;
  for (const KernelReport* kernel : kernels) {
    if (kernel->observation.step) by_row[kernel->observation.step->row] = kernel;
    if (program.step || program.lines.empty()) continue;
    for (const Caller& caller : kernel->observation.callers) add(caller, kernel, "", caller.total_us);
  }
  for (const StepOperation& operation :
       program.step ? std::span(program.step->operations) : std::span<const StepOperation>()) {
    for (const StepWork& work : operation.work) {
      if (operation.caller && work.time_us > work.hidden_us)
        add(*operation.caller, by_row[work.row.value_or(-1)], name_of(work.kind), work.time_us - work.hidden_us);
    }
  }
  for (const ProgramLine& line : ranked_lines(program, std::nullopt)) {
    const auto [of_line, of_module] = nodes_of(root, line.file, line.line, line.module, 0);
    of_line->facts.update(
        {{"label", place_label(line.file, line.line)}, {"file", line.file}, {"source", encode(line.source)}});
    // A line that is also in modules has no one floor.
    if (line.ranked_us() >= 0.99 * of_module->time_us)
      of_module->facts.update({{"floor_us", encode(line.floor_us)}, {"verdict", encode(line.verdict)}});
  }
  return root.listed();
}

}  // namespace warpbound

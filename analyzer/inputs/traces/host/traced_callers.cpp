#include "analyzer/inputs/traces/host/traced_callers.hpp"

#include <algorithm>
#include <utility>

#include "models/base/strings.hpp"
#include "support/numbers.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostActivities = 1 << 16;
constexpr std::size_t kDeepestStack = 512;

}  // namespace

std::uint32_t TracedCallers::number_of(std::string key, Activity activity) {
  if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
  if (activities_.size() == kMostActivities) return 0;
  activities_.push_back(std::move(activity));
  return numbers_[std::move(key)] = static_cast<std::uint32_t>(activities_.size());
}

// "train.py(12): step" or "nn.Module: Linear_3". The others are built-in functions.
std::uint32_t TracedCallers::number_of_frame(std::string_view name) {
  constexpr std::string_view module = "nn.Module: ";
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  if (name.starts_with(module)) {
    const std::string_view own = name.substr(module.size());
    return number_of(std::string(name),
                     {Activity::Kind::module, {.function = std::string(own.substr(0, own.rfind('_')))}});
  }
  const RegexMatch parts = regex_search<R"(^(.+)\((\d{1,7})\): (.+)$)">(name);
  if (!parts) return 0;
  has_frames_ = true;
  return number_of(std::string(name), {Activity::Kind::function,
                                       {std::string(parts[1]), std::string(parts[3]),
                                        static_cast<int>(plain_number(parts[2]).value_or(0))}});
}

std::uint32_t TracedCallers::number_of_operator(std::string_view name, std::vector<TensorShape> shapes) {
  const bool is_node = name.starts_with("autograd::engine");
  std::string key(name);
  for (const TensorShape& shape : shapes) {
    for (const std::int64_t size : shape) key += concat(" ", size);
    key += ";";
  }
  return number_of(std::move(key), {is_node ? Activity::Kind::backward_node : Activity::Kind::operator_call,
                                    {.function = std::string(name)},
                                    std::move(shapes)});
}

std::vector<TracedCallers::Open>& TracedCallers::open_at(std::uint64_t thread, std::int64_t time_ns) {
  std::vector<Open>& open = open_[thread];
  std::erase_if(open, [&](const Open& each) { return each.end_ns <= time_ns; });
  return open;
}

const Caller* TracedCallers::line_in(const std::vector<Open>& open) {
  std::vector<PythonFrame> frames;
  std::string module;
  for (const Open& each : open) {
    if (each.activity->kind == Activity::Kind::module) module = each.activity->frame.function;
    if (each.activity->kind != Activity::Kind::function) continue;
    PythonFrame& frame = frames.emplace_back(each.activity->frame);
    if (frame.function == "forward" && !module.empty()) frame.function = concat(std::exchange(module, ""), ".forward");
  }
  const std::optional<CallSite> site = site_of(frames);
  return site ? callers_.find_or_add({*site}) : nullptr;
}

void TracedCallers::open(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::uint32_t number,
                         std::int64_t sequence) {
  std::vector<Open>& open = open_at(thread, start_ns);
  if (open.size() == kDeepestStack) return;
  open.push_back({end_ns, &activities_.at(number - 1), sequence});
  const bool is_backward =
      std::ranges::any_of(open, [](const Open& each) { return each.activity->kind == Activity::Kind::backward_node; });
  if (sequence < 0 || is_backward) return;
  forward_lines_[sequence] = line_in(open);
  if (forward_lines_.size() > kMostActivities) forward_lines_.erase(forward_lines_.begin());
}

const Caller* TracedCallers::caller_at(std::uint64_t thread, std::int64_t time_ns) {
  const std::vector<Open>& open = open_at(thread, time_ns);
  const auto node =
      std::ranges::find(open, Activity::Kind::backward_node, [](const Open& each) { return each.activity->kind; });
  const Caller* line = nullptr;
  if (node == open.end()) {
    line = latest_line_ = line_in(open);
  } else {
    const auto forward = forward_lines_.find(node->sequence);
    line = forward != forward_lines_.end() ? forward->second : latest_line_;
  }
  if (line == nullptr) return nullptr;
  Caller caller = *line;
  caller.backward = node != open.end();
  const auto outermost = std::ranges::find_if(open, [](const Open& each) {
    return each.activity->kind == Activity::Kind::operator_call && is_operator(each.activity->frame.function);
  });
  if (outermost != open.end()) {
    caller.operator_name = outermost->activity->frame.function;
    caller.shapes = outermost->activity->shapes;
  }
  return callers_.find_or_add(std::move(caller));
}

}  // namespace warpbound

#include "analyzer/profiler/recorder/call_log.hpp"

#include <algorithm>
#include <limits>

namespace warpbound {
namespace {

constexpr std::uint32_t kStillOpen = std::numeric_limits<std::uint32_t>::max();
// A record lags its call by at most one buffer and one queue of launches. This is several times that.
constexpr std::size_t kRememberedCalls = 1 << 16;
constexpr std::size_t kRememberedCodes = 64;

}  // namespace

GroupKey shape_of(LaunchRecord launch) {
  launch.gpu = 0;
  launch.code = 0;
  return key_of(launch);
}

void CallLog::add(CallInfo info) {
  constexpr std::uint32_t half_of_all_numbers = kStillOpen / 2;
  if (info.id < last_id() && last_id() - info.id > half_of_all_numbers) {  // The numbers have wrapped around.
    const bool was_admitting = is_admitted(last_id());
    *this = CallLog(filters_);
    if (filters_) set_admitting(was_admitting, 0);
  }
  // Threads may report their calls a little out of order.
  auto place = calls_.end();
  while (place != calls_.begin() && std::prev(place)->id > info.id) --place;
  answered_ = std::min<std::size_t>(answered_, place - calls_.begin());
  calls_.insert(place, std::move(info));
  if (calls_.size() <= kRememberedCalls) return;
  calls_.pop_front();
  answered_ -= answered_ > 0 ? 1 : 0;
}

CallInfo* CallLog::find(std::uint32_t id) {
  const auto found =
      std::partition_point(calls_.begin(), calls_.end(), [&](const CallInfo& info) { return info.id < id; });
  if (found == calls_.end() || found->id != id) return nullptr;
  latest_found_ = std::max(latest_found_, id);
  return &*found;
}

bool CallLog::are_answered(std::uint32_t up_to) {
  // A graph may hold nothing that leaves a record.
  const auto is_over = [&](const CallInfo& info) {
    return info.is_answered || (info.is_graph && info.id < latest_found_);
  };
  while (answered_ < calls_.size() && is_over(calls_[answered_])) ++answered_;
  return answered_ == calls_.size() || calls_[answered_].id > up_to;
}

void CallLog::give_up() {
  for (; answered_ < calls_.size(); ++answered_) calls_[answered_].is_answered = true;
}

void CallLog::set_admitting(bool open, std::uint32_t call) {
  const bool is_open = !admitted_.empty() && admitted_.rbegin()->second == kStillOpen;
  if (open && !is_open) admitted_[call] = kStillOpen;
  if (!open && is_open) admitted_.rbegin()->second = call - 1;
  if (admitted_.size() > kRememberedCalls) admitted_.erase(admitted_.begin());
}

bool CallLog::is_admitted(std::uint32_t call) const {
  const auto after = admitted_.upper_bound(call);
  return !filters_ || (after != admitted_.begin() && call <= std::prev(after)->second);
}

void CallLog::add_code(GroupKey shape, std::uint32_t call, std::uint64_t code, bool is_captured) {
  if (codes_.size() >= kRememberedCalls && !codes_.contains(shape)) return;
  Codes& codes = codes_[shape];
  if (codes.are_captured && !is_captured) return;
  codes.are_captured = is_captured;
  if (codes.by_call.empty() || codes.by_call.rbegin()->second != code) codes.by_call[call] = code;
  if (codes.by_call.size() > kRememberedCodes) codes.by_call.erase(codes.by_call.begin());
}

std::uint64_t CallLog::code_of_node(GroupKey shape, std::uint32_t graph_launch) const {
  const auto codes = codes_.find(shape);
  if (codes == codes_.end()) return 0;
  const auto after = codes->second.by_call.upper_bound(graph_launch);
  return after == codes->second.by_call.begin() ? 0 : std::prev(after)->second;
}

}  // namespace warpbound

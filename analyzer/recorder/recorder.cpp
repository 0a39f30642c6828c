#include "analyzer/recorder/recorder.hpp"

#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

Recorder::Recorder(const ProfileSettings& settings, Machine& machine)
    : settings_(settings), machine_(machine), ledger_(settings), counting_(settings.counters) {}

template <class Work>
void Recorder::attempt(std::string_view failure, Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    counting_ = false;
    ledger_.add_note(concat(failure, ": ", error.what(), "."));
  }
}

void Recorder::range_opened(const char* name) {
  const bool is_wanted = name != nullptr && settings_.nvtx_range == name;
  const std::lock_guard lock(ranges_mutex_);
  ranges_[std::this_thread::get_id()].push_back(is_wanted);
  wanted_ranges_ += is_wanted ? 1 : 0;  // For all threads: frameworks launch a range's backward pass from another one.
}

void Recorder::range_closed() {
  const std::lock_guard lock(ranges_mutex_);
  const auto own = ranges_.find(std::this_thread::get_id());
  if (own == ranges_.end()) return;
  wanted_ranges_ -= own->second.back() ? 1 : 0;
  own->second.pop_back();
  if (own->second.empty()) ranges_.erase(own);
}

void Recorder::capture_began() {
  const std::lock_guard lock(mutex_);
  ++captures_;
}

void Recorder::capture_ended() {
  const std::lock_guard lock(mutex_);
  if (captures_ > 0) --captures_;
}

// Whether --skip and --nvtx let the call through.
bool Recorder::admit(std::uint32_t call) {
  const bool in_window = ++launches_ > settings_.skip && (!settings_.nvtx_range || wanted_ranges_ > 0);
  if (settings_.skip > 0 || settings_.nvtx_range) ledger_.set_window(in_window, call);
  return in_window;
}

void Recorder::graph_launched(std::uint32_t call) {
  if (captures_ == 0) admit(call);
}

bool Recorder::is_collective_name(std::string_view name) {
  const auto [entry, is_new] = collectives_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = is_collective(name);
  return entry->second;
}

Recorder::Context& Recorder::context_of(Handle handle) {
  Context& context = contexts_[handle];
  if (!context.instruments) context.instruments = machine_.instruments_for(handle);
  return context;
}

void Recorder::before_launch(LaunchCall call) {
  if (captures_ > 0 || !admit(call.id) || !counting_ || call.context == nullptr) return;
  attempt("Counting stopped", [&] {
    std::unique_lock lock(mutex_);
    if (!counting_ || captures_ > 0 || is_collective_name(call.launch.name) ||
        !ledger_.accepts_kernel(call.launch.name))
      return;
    Context& context = context_of(call.context);
    if (!context.counter) context.counter.emplace(machine_, *context.instruments, settings_, ledger_);
    call.launch.gpu = context.instruments->gpu();
    if (!context.counter->before_launch(call)) return;
    counting_thread_ = std::this_thread::get_id();
    lock.release();
  });
}

void Recorder::after_launch(const LaunchCall& call) {
  attempt("Counting stopped", [&] {
    if (counting_thread_ == std::this_thread::get_id()) {
      const std::lock_guard lock(mutex_, std::adopt_lock);
      counting_thread_ = std::thread::id();
      context_of(call.context).counter->after_launch();
    } else if (counting_ && captures_ == 0 && call.context != nullptr) {
      const std::lock_guard lock(mutex_);
      if (is_collective_name(call.launch.name)) context_of(call.context).instruments->mark_collective(call.stream);
    }
  });
}

void Recorder::close_contexts(Handle only) {
  const std::lock_guard lock(mutex_);
  for (auto entry = contexts_.begin(); entry != contexts_.end();) {
    if (only != nullptr && entry->first != only) {
      ++entry;
      continue;
    }
    auto node = contexts_.extract(entry++);
    machine_.within(node.key(), [&] {
      if (node.mapped().counter) node.mapped().counter->close();
    });
  }
}

void Recorder::context_ending(Handle context) {
  attempt("Counting stopped", [&] { close_contexts(context); });
}

void Recorder::finish() {
  if (counting_.exchange(false) && captures_ == 0)
    attempt("The last counters were lost", [&] { close_contexts(nullptr); });
}

}  // namespace warpbound

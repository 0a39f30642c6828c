#include "analyzer/profiler/python/python_callers.hpp"

#include <pthread.h>

#include <algorithm>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kLargestTable = 1 << 18;

// PyTorch's callbacks carry no data of ours. A forked child has none, as another thread may have held the lock.
std::atomic<PythonCallers*> watching_callers = nullptr;

}  // namespace

struct PythonCallers::OpenCall : CallContext {
  OpenCall* parent = nullptr;
  std::shared_ptr<OperatorCall> call = std::make_shared<OperatorCall>();
  const OpenCall* outermost_operator = nullptr;

  std::size_t in_first_argument = 0;
  std::int64_t began = 0;
  // These are set within a backward pass.
  std::optional<Forward> forward;
  std::uint64_t engine_site = 0;  // The engine may run on the thread that called backward().
};

thread_local PythonCallers::OpenCall* PythonCallers::innermost_ = nullptr;

PythonCallers::PythonCallers(TorchDevice device) : device_(device) {
  try {
    stack_ = PythonStack::of_this_process();
  } catch (const MachineError& error) {
    notes_.push_back(concat("Launches have no lines of Python: ", error.what(), "."));
  }
  watching_callers = this;
  pthread_atfork(nullptr, nullptr, [] { watching_callers = nullptr; });
}

PythonCallers::Site PythonCallers::site() {
  const std::uint64_t stack = stack_ ? stack_->hash() : 0;
  if (stack == 0) return {};
  std::unique_lock lock(mutex_);
  if (const auto found = sites_.find(stack); found != sites_.end()) return found->second;
  lock.unlock();
  const std::optional<CallSite> found = site_of(stack_->frames());
  lock.lock();
  if (sites_.size() == kLargestTable) sites_.clear();
  return sites_[stack] = found ? Site{hash_of(*found), callers_.find_or_add({*found})} : Site{};
}

std::int64_t PythonCallers::number_of_storage(std::int64_t address) {
  const auto [entry, is_new] = storages_.try_emplace(address);
  if (is_new) entry->second.number = ++storage_count_;
  entry->second.last_seen = calls_;
  return entry->second.number;
}

void PythonCallers::begin(const TorchCall& call, OpenCall& open) {
  const std::string& name = open.call->name = torch_->name_of(call);
  if (open.parent != nullptr) {
    open.outermost_operator = open.parent->outermost_operator;
    open.forward = open.parent->forward;
    open.engine_site = open.parent->engine_site;
  }
  if (is_operator(name)) {
    if (open.outermost_operator == nullptr) open.outermost_operator = &open;
    TorchLibrary::Arguments inputs = torch_->inputs_of(call);
    open.call->inputs = std::move(inputs.tensors);
    open.in_first_argument = inputs.in_first;
  }
  const Site own = site();
  const std::optional<std::uint64_t> key = TorchLibrary::autograd_key_of(call);
  const bool is_node = TorchLibrary::is_backward_node(call) || name.starts_with("autograd::engine");

  const std::lock_guard lock(mutex_);
  open.began = ++calls_;
  for (Tensor& input : open.call->inputs) input.storage = number_of_storage(input.storage);
  if (is_node) {
    // A node that no watched call made, as one that adds up a gradient, is charged to the call of backward().
    const auto found = key ? forwards_.find(*key) : forwards_.end();
    open.forward = found != forwards_.end() ? found->second : Forward{latest_forward_, open.began};
    open.engine_site = own.hash;
    // The engine then adds the node's results to other gradients.
    if (open.parent != nullptr && open.parent->forward) open.parent->forward = open.forward;
  }
  const bool is_own_code = !open.forward || (own.caller != nullptr && own.hash != open.engine_site);
  open.call->number = !is_own_code                         ? open.forward->number
                      : open.outermost_operator != nullptr ? open.outermost_operator->began
                                                           : open.began;
  if (own.caller == nullptr || !is_own_code) return;
  if (!open.forward) latest_forward_ = own.caller;
  if (forwards_.size() == kLargestTable) forwards_.clear();
  if (key) forwards_[*key] = {own.caller, open.call->number};
}

void PythonCallers::end(const TorchCall& call, OpenCall& open) {
  OperatorCall& ended = *open.call;
  if (!is_operator(ended.name)) return;
  ended.outputs = torch_->outputs_of(call);
  const std::lock_guard lock(mutex_);
  for (Tensor& output : ended.outputs) {
    // A result that this call has not used is new, although its address may be that of a tensor which was freed.
    const auto known = storages_.find(output.storage);
    if (known != storages_.end() && known->second.last_seen < open.began) storages_.erase(known);
    output.storage = number_of_storage(output.storage);
  }
  // An operator that works on a list in place returns nothing.
  if (ended.outputs.empty() && ended.name.ends_with('_'))
    ended.outputs.assign(ended.inputs.begin(),
                         ended.inputs.begin() + static_cast<std::ptrdiff_t>(open.in_first_argument));
  ended.has_returned = true;
}

std::unique_ptr<CallContext> PythonCallers::on_start(const TorchCall& call) {
  PythonCallers* callers = watching_callers;
  if (callers == nullptr || !callers->torch_->can_read(call)) return nullptr;
  auto open = std::make_unique<OpenCall>();
  open->parent = innermost_;
  callers->begin(call, *open);
  innermost_ = open.get();
  return open;
}

void PythonCallers::on_end(const TorchCall& call, CallContext* context) {
  if (context == nullptr) return;
  auto& open = static_cast<OpenCall&>(*context);
  innermost_ = open.parent;
  if (PythonCallers* callers = watching_callers) callers->end(call, open);
}

Origin PythonCallers::origin() {
  const Site own = site();
  Origin origin{own.hash, own.caller, is_watching_};
  const OpenCall* open = innermost_;
  if (open == nullptr || !origin.is_watched) return origin;
  if (is_operator(open->call->name)) origin.operation = open->call;
  if (open->forward && (own.caller == nullptr || own.hash == open->engine_site)) origin.caller = open->forward->caller;
  if (origin.caller == nullptr) return origin;

  Caller caller = *origin.caller;
  caller.backward = open->forward.has_value();
  const OperatorCall& named = *(open->outermost_operator != nullptr ? open->outermost_operator : open)->call;
  caller.operator_name = named.name;
  const std::lock_guard lock(mutex_);
  origin.without_shapes = callers_.find_or_add(caller);
  for (const Tensor& input : std::span(named.inputs).first(std::min(named.inputs.size(), kMostShapes)))
    caller.shapes.push_back(input.shape);
  origin.caller = callers_.find_or_add(std::move(caller));
  return origin;
}

void PythonCallers::watch_operators(bool is_on) {
  if (!stack_ || is_on == is_watching_) return;
  try {
    if (torch_ == nullptr && may_have_torch_) torch_ = TorchLibrary::of_this_process(device_);
  } catch (const MachineError& error) {
    may_have_torch_ = false;
    const std::lock_guard lock(mutex_);
    notes_.push_back(concat("Launches have no operators, and backward passes no lines: ", error.what(), "."));
  }
  if (torch_ == nullptr) return;
  is_watching_ = is_on;
  if (!is_on) return torch_->stop();
  torch_->observe(on_start, on_end);
  const std::lock_guard lock(mutex_);
  storages_.clear();  // Tensors have come and gone unseen.
}

std::vector<std::string> PythonCallers::notes() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> notes = notes_;
  if (torch_ != nullptr && torch_->is_unknown())
    notes.emplace_back(
        "Launches have no shapes, and may lack operators: this PyTorch's objects are not those of 2.5 to 2.13.");
  return notes;
}

}  // namespace warpbound

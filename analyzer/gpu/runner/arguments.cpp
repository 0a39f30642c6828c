#include "analyzer/gpu/runner/arguments.hpp"

#include <algorithm>
#include <cstring>

#include "analyzer/gpu/runner/module_variables.hpp"
#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

DeviceMemory upload(const std::string& path, std::int64_t bytes) {
  const std::string contents = with_context(path, [&] { return read_bytes(path, bytes); });
  if (std::ssize(contents) != bytes) {
    throw InputError(
        concat(path, " has ", plural(std::ssize(contents), "byte"), ", but its buffer has ", count_text(bytes)));
  }
  DeviceMemory memory(bytes);
  WARPBOUND_CUDA(cuMemcpyHtoD, memory.address(), contents.data(), contents.size());
  return memory;
}

DeviceMemory copy_of(CUdeviceptr address, std::size_t bytes) {
  DeviceMemory copy(bytes);
  WARPBOUND_CUDA(cuMemcpyDtoDAsync, copy.address(), address, bytes, nullptr);
  return copy;
}

}  // namespace

DeviceArguments::DeviceArguments(const Job& job, CUmodule module, std::string_view cubin, const Helpers& helpers)
    : helpers_(helpers) {
  packed_.reserve(job.arguments.size());
  for (const Argument& argument : job.arguments) {
    packed_.push_back(with_buffers(argument, static_cast<int>(packed_.size()) + 1));
    pointers_.push_back(packed_.back().bytes.data());
  }
  for (const Symbol& symbol : job.symbols) set_symbol(symbol, module);
  named_buffers_ = buffers_.size();
  restore(Which::all, nullptr);
  save_variables(module, cubin);
}

DeviceArguments::Buffer& DeviceArguments::add_buffer(const Argument& specification, int argument) {
  Buffer& buffer = buffers_.emplace_back(Buffer{specification, argument, buffers_.size() + 1});
  if (specification.fill == Fill::file)
    buffer.initial = upload(specification.file, static_cast<std::int64_t>(buffer.bytes()));
  return buffer;
}

PackedArgument DeviceArguments::with_buffers(const Argument& value, int argument) {
  PackedArgument packed = pack(value);
  for (const PackedArgument::Pointer& pointer : packed.pointers) {
    Buffer& buffer = add_buffer(*pointer.buffer, argument);
    buffer.address = buffer.memory.emplace(buffer.bytes()).address();
    std::memcpy(&packed.bytes[pointer.offset], &buffer.address, sizeof buffer.address);
  }
  return packed;
}

void DeviceArguments::set_symbol(const Symbol& symbol, CUmodule module) {
  const std::optional<ModuleVariable> variable = find_variable(module, symbol.name);
  if (!variable) throw InputError(concat("the compiled code has no variable ", symbol.name));
  const auto check_room = [&](std::size_t bytes) {
    if (bytes <= variable->bytes) return;
    throw InputError(concat("the variable ", symbol.name, " has ",
                            plural(static_cast<std::int64_t>(variable->bytes), "byte"), ", and its value ",
                            count_text(static_cast<std::int64_t>(bytes))));
  };
  if (!symbol.is_array) {
    const PackedArgument packed = with_buffers(symbol.value, 0);
    check_room(packed.bytes.size());
    WARPBOUND_CUDA(cuMemcpyHtoD, variable->address, packed.bytes.data(), packed.bytes.size());
    return;
  }
  Buffer& buffer = add_buffer(symbol.value, 0);
  check_room(buffer.bytes());
  buffer.address = variable->address;
  // By way of a copy, since no kernel may write to a __constant__.
  if (!buffer.initial)
    helpers_.fill(buffer.initial.emplace(buffer.bytes()).address(), symbol.value, buffer.seed, nullptr);
}

void DeviceArguments::save_variables(CUmodule module, std::string_view cubin) {
  for (const ModuleVariable& variable : writable_variables(module, cubin)) {
    const auto covers_it = [&](const Buffer& buffer) {
      return buffer.address == variable.address && buffer.bytes() == variable.bytes;
    };
    if (std::ranges::any_of(buffers_, covers_it)) continue;
    const ValueType type = (variable.address | variable.bytes) % 4 == 0 ? ValueType::uint32 : ValueType::uint8;
    Buffer& buffer =
        add_buffer(buffer_argument(type, static_cast<std::int64_t>(variable.bytes) / size_of(type), Fill::zeros), 0);
    buffer.address = variable.address;
    buffer.initial = copy_of(variable.address, variable.bytes);
  }
}

BufferTotals DeviceArguments::totals_of(const Buffer& buffer) const {
  return helpers_.compare(buffer.address, buffer.initial ? buffer.initial->address() : 0, buffer.specification,
                          buffer.seed, 0);
}

void DeviceArguments::find_changes() {
  for (Buffer& buffer : buffers_) buffer.after_first = totals_of(buffer);
}

bool DeviceArguments::has_changes() const { return std::ranges::any_of(buffers_, &Buffer::is_changed); }

bool DeviceArguments::has_changed_only_floats() const {
  return std::ranges::all_of(
      buffers_, [](const Buffer& buffer) { return !buffer.is_changed() || is_floating(buffer.specification.type); });
}

bool DeviceArguments::are_as_first_left() const {
  return std::ranges::all_of(buffers_,
                             [&](const Buffer& buffer) { return totals_of(buffer).hash == buffer.after_first.hash; });
}

void DeviceArguments::restore(const Buffer& buffer, CUstream stream) const {
  // Writing all of a buffer that the kernel hardly writes would push its other data out of L2.
  constexpr std::uint64_t sparse_one_in = 64;
  if (buffer.is_changed() &&
      sparse_one_in * buffer.after_first.different < static_cast<std::uint64_t>(buffer.specification.elements)) {
    helpers_.patch(buffer.address, buffer.initial ? buffer.initial->address() : 0, buffer.specification, buffer.seed,
                   stream);
  } else if (buffer.initial) {
    WARPBOUND_CUDA(cuMemcpyDtoDAsync, buffer.address, buffer.initial->address(), buffer.bytes(), stream);
  } else {
    helpers_.fill(buffer.address, buffer.specification, buffer.seed, stream);
  }
}

void DeviceArguments::restore(Which which, CUstream stream) const {
  for (const Buffer& buffer : buffers_) {
    if (which == Which::all || buffer.is_changed()) restore(buffer, stream);
  }
}

void DeviceArguments::rewrite(CUstream stream) const {
  for (const Buffer& buffer : buffers_) {
    if (buffer.is_changed()) helpers_.rewrite(buffer.address, buffer.specification, stream);
  }
}

void DeviceArguments::inspect(JobResult& result) const {
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    const Buffer& buffer = buffers_[index];
    if (index >= named_buffers_ && !buffer.is_changed()) continue;  // It may be another kernel's.
    result.measured.buffers.push_back({buffer.argument, static_cast<std::int64_t>(buffer.bytes()),
                                       static_cast<std::int64_t>(buffer.after_first.different),
                                       static_cast<std::int64_t>(buffer.after_first.non_finite)});
    result.sums.push_back(buffer.after_first.sum);
  }
}

std::vector<DeviceMemory> DeviceArguments::copy_buffers() const {
  std::vector<DeviceMemory> copies;
  copies.reserve(named_buffers_);
  for (std::size_t index = 0; index < named_buffers_; ++index)
    copies.push_back(copy_of(buffers_[index].address, buffers_[index].bytes()));
  return copies;
}

bool DeviceArguments::buffers_match(const std::vector<DeviceMemory>& reference, double tolerance) const {
  for (std::size_t index = 0; index < named_buffers_; ++index) {
    const Buffer& buffer = buffers_[index];
    if (index >= reference.size() || reference[index].bytes() != buffer.bytes()) return false;
    if (helpers_.compare(buffer.address, reference[index].address(), buffer.specification, 0, tolerance).different != 0)
      return false;
  }
  return true;
}

}  // namespace warpbound

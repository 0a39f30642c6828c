#include "analyzer/gpu/arguments.hpp"

#include <cstring>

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

}  // namespace

DeviceArguments::DeviceArguments(const std::vector<Argument>& arguments, const Helpers& helpers) : helpers_(helpers) {
  packed_.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    PackedArgument& packed = packed_.emplace_back(pack(argument));
    pointers_.push_back(packed.bytes.data());
    for (const PackedArgument::Pointer& pointer : packed.pointers) {
      const Argument& buffer = *pointer.buffer;
      const std::int64_t bytes = buffer.elements * size_of(buffer.type);
      buffers_.push_back({&buffer, static_cast<int>(packed_.size()), DeviceMemory(bytes)});
      if (buffer.fill == Fill::file) buffers_.back().file_contents = upload(buffer.file, bytes);
      const CUdeviceptr address = buffers_.back().memory.address();
      std::memcpy(&packed.bytes[pointer.offset], &address, sizeof address);
    }
  }
  refill(nullptr);
}

void DeviceArguments::refill(CUstream stream) const {
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    const Buffer& buffer = buffers_[index];
    if (buffer.file_contents) {
      WARPBOUND_CUDA(cuMemcpyDtoDAsync, buffer.memory.address(), buffer.file_contents->address(), buffer.memory.bytes(),
                     stream);
    } else {
      helpers_.fill(buffer.memory, *buffer.specification, index + 1, stream);
    }
  }
}

void DeviceArguments::inspect(JobResult& result) const {
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    const Buffer& buffer = buffers_[index];
    const BufferTotals comparison = helpers_.compare(
        buffer.memory, buffer.file_contents ? &*buffer.file_contents : nullptr, *buffer.specification, index + 1, 0);
    result.measured.buffers.push_back({buffer.argument, static_cast<std::int64_t>(buffer.memory.bytes()),
                                       static_cast<std::int64_t>(comparison.different),
                                       static_cast<std::int64_t>(comparison.non_finite)});
    result.sums.push_back(comparison.sum);
  }
}

std::vector<DeviceMemory> DeviceArguments::copy_buffers() const {
  std::vector<DeviceMemory> copies;
  for (const Buffer& buffer : buffers_) {
    const DeviceMemory& copy = copies.emplace_back(buffer.memory.bytes());
    WARPBOUND_CUDA(cuMemcpyDtoDAsync, copy.address(), buffer.memory.address(), copy.bytes(), nullptr);
  }
  return copies;
}

bool DeviceArguments::buffers_match(const std::vector<DeviceMemory>& reference, double tolerance) const {
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    const Buffer& buffer = buffers_[index];
    if (index >= reference.size() || reference[index].bytes() != buffer.memory.bytes()) return false;
    if (helpers_.compare(buffer.memory, &reference[index], *buffer.specification, 0, tolerance).different != 0)
      return false;
  }
  return true;
}

}  // namespace warpbound

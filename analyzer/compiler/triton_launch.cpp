#include "analyzer/compiler/triton_launch.hpp"

#include "analyzer/compiler/prebuilt.hpp"
#include "models/base/errors.hpp"
#include "support/files.hpp"

#include <algorithm>

namespace warpbound {
namespace {

Argument scratch_argument(std::int64_t bytes_per_block, const LaunchEntry& launch) {
  if (bytes_per_block == 0 || !launch.grid) return integer_argument(ValueType::uint64, 0);
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(bytes_per_block, volume(*launch.grid), &bytes))
    throw InputError("the grid needs more scratch memory than there can be");
  return buffer_argument(ValueType::uint8, bytes, Fill::zeros);
}

// Whether the hidden pointers were given too.
bool ends_with_scratch(const std::vector<Argument>& arguments, const std::vector<int>& parameter_bytes) {
  return std::ranges::equal(arguments, parameter_bytes, {},
                            [](const Argument& one) { return std::ssize(pack(one).bytes); });
}

}  // namespace

std::optional<Module> triton_cubin_for(const std::filesystem::path& ptx, const CompilerOptions& options) {
  namespace fs = std::filesystem;
  const fs::path cubin = fs::path(ptx).replace_extension(".cubin");
  std::error_code ignored;
  const bool is_current =
      fs::is_regular_file(cubin, ignored) && fs::last_write_time(cubin, ignored) >= fs::last_write_time(ptx, ignored);
  if (!is_current || options.max_registers || !options.flags.empty() || !triton_launch_beside(ptx)) return std::nullopt;
  Module module{.image = read_bytes(cubin)};
  const std::string own = with_context(cubin.filename(), [&] { return debug_ptx(module.image); });
  if (!own.empty() && !is_same_ptx(own, read_text(ptx))) return std::nullopt;
  module.contents = with_context(cubin.filename(), [&] { return read_cubin(ByteView(module.image)); });
  return module;
}

void launch_as_triton(const TritonLaunch& triton, const CompiledKernel& kernel, LaunchEntry& launch) {
  if (!launch.block) launch.block = triton.shape.block;
  if (launch.dynamic_shared_bytes == 0) launch.dynamic_shared_bytes = triton.shape.dynamic_shared_bytes.value_or(0);
  if (!launch.cluster && triton.shape.cluster) {
    launch.cluster = triton.shape.cluster;
    for (std::size_t axis = 0; launch.grid && axis < launch.grid->size(); ++axis)
      (*launch.grid)[axis] *= (*launch.cluster)[axis];
  }
  const std::vector<int>& sizes = kernel.parameter_bytes;
  if (!launch.arguments || sizes.size() < triton.scratch_bytes.size() || ends_with_scratch(*launch.arguments, sizes))
    return;
  with_context("without constexprs and integers that Triton specialised", [&] {
    check_arguments(*launch.arguments, {sizes.begin(), sizes.end() - std::ssize(triton.scratch_bytes)}, kernel.symbol);
  });
  for (const std::int64_t bytes : triton.scratch_bytes) launch.arguments->push_back(scratch_argument(bytes, launch));
}

}  // namespace warpbound

#include "analyzer/compiler/triton_launch.hpp"

#include "analyzer/compiler/prebuilt.hpp"
#include "analyzer/inputs/binary/triton_metadata.hpp"
#include "models/base/errors.hpp"
#include "support/files.hpp"

namespace warpbound {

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

}  // namespace warpbound

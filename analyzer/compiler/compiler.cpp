#include "analyzer/compiler/compiler.hpp"

#include <algorithm>
#include <charconv>

#include "analyzer/compiler/backends.hpp"
#include "analyzer/compiler/kernel_lookup.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

std::optional<std::int64_t> number_before(std::string_view line, std::string_view words) {
  const std::size_t end = line.find(words);
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  std::int64_t number = 0;
  std::from_chars(line.data() + line.rfind(' ', end - 1) + 1, line.data() + end, number);
  return number;
}

// A cubin does not hold spill sizes; only the assembler's log does.
void add_spills(std::string_view log, Cubin& cubin) {
  for (CompiledKernel& kernel : cubin.kernels) {
    const std::string heading = concat("Function properties for ", kernel.symbol, "\n");
    const std::size_t at = log.find(heading);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = log.substr(at + heading.size());
    kernel.resources.spill_store_bytes = number_before(rest.substr(0, rest.find('\n')), " bytes spill stores");
    kernel.resources.spill_load_bytes = number_before(rest.substr(0, rest.find('\n')), " bytes spill loads");
  }
}

CompilerOutput compile(Source source, const CompilerOptions& options) {
  if (source.text.starts_with("\177ELF")) return {.image = std::move(source.text)};
  source.text = decode_text(std::move(source.text));
  source.is_ptx = lowercase(source.path.extension().string()) == ".ptx";
  if (lowercase(source.path.extension().string()) == ".cubin") throw InputError("it is not a cubin");
  // NVRTC starts far sooner, but takes no host code.
  if (source.path.empty() && has_nvrtc()) return compile_with_nvrtc(source, options);
  if (const auto nvcc = find_nvcc()) return compile_with_nvcc(*nvcc, source, options);
  return source.is_ptx ? assemble_with_jit_link(source, options) : compile_with_nvrtc(source, options);
}

}  // namespace

std::vector<std::string> common_flags(const CompilerOptions& options) {
  std::vector<std::string> flags{"-arch=" + options.arch.value_or(""), "--ptxas-options=-v"};
  const bool names_standard =
      std::any_of(options.flags.begin(), options.flags.end(), [](const auto& flag) { return contains(flag, "-std"); });
  if (!names_standard) flags.emplace_back("-std=c++17");
  if (options.max_registers) flags.push_back(concat("--maxrregcount=", *options.max_registers));
  if (options.line_info) flags.emplace_back("-lineinfo");
  flags.insert(flags.end(), options.flags.begin(), options.flags.end());
  return flags;
}

void fail_to_compile(std::string_view compiler, std::string_view log) {
  constexpr std::size_t most_lines = 20;
  std::vector<std::string> lines;
  for (const std::string_view line : split(log, '\n')) {
    if (!trim(line).empty() && !line.starts_with("ptxas info") && !contains(line, "detected in the compilation of"))
      lines.emplace_back(line);
  }
  const auto first_error = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return contains(line, "error") || contains(line, "fatal");
  });
  if (first_error != lines.end()) lines.erase(lines.begin(), first_error);
  lines.resize(std::min(lines.size(), most_lines));
  const bool lacks_target =
      contains(log, "Unsupported gpu architecture") || contains(log, "invalid value for --gpu-architecture");
  const bool lacks_host_compiler = contains(log, "Failed to preprocess host compiler properties");
  throw Error(lacks_target || lacks_host_compiler ? Failure::machine_lacks : Failure::bad_input,
              concat(compiler, " cannot compile it:\n", join(lines, "\n")));
}

std::string native_target(const std::string& arch) {
  const int capability = compute_capability(arch);
  return capability >= 90 ? concat("sm_", capability, "a") : arch;
}

bool has_compiler() { return find_nvcc() || has_nvrtc(); }

std::shared_ptr<const Module> Compiler::module_of(const Key& key) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = modules_.find(key); found != modules_.end()) return found->second;
  }
  CompilerOutput output =
      compile({.path = key.path, .text = key.path.empty() ? key.text : read_bytes(key.path), .instance = key.instance},
              key.options);
  auto built = std::make_shared<Module>(Module{.image = std::move(output.image)});
  built->contents = read_cubin(ByteView(built->image));
  add_spills(output.log, built->contents);
  const std::lock_guard lock(mutex_);
  return modules_[key] = built;
}

std::shared_ptr<const Module> Compiler::build_text(const std::string& text, const CompilerOptions& options) {
  return module_of({.text = text, .options = options});
}

BuiltKernel Compiler::build(const Launch& launch) {
  return with_context(launch.source, [&]() -> BuiltKernel {
    const auto plain = module_of({.path = launch.source, .options = launch.compiler});
    const std::string extension = lowercase(std::filesystem::path(launch.source).extension().string());
    const bool may_instantiate = contains(launch.kernel, "<") && extension != ".ptx" && extension != ".cubin";
    if (!may_instantiate || !kernels_named(plain->contents, launch.kernel).empty()) {
      return {plain, kernel_named(plain->contents, launch.kernel)};
    }
    const auto with_instance =
        module_of({.path = launch.source, .instance = launch.kernel, .options = launch.compiler});
    return {with_instance, instantiated_kernel(plain->contents, with_instance->contents, launch.kernel)};
  });
}

}  // namespace warpbound

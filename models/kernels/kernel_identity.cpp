#include "models/kernels/kernel_identity.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "models/base/demangle.hpp"
#include "models/base/kernel_names.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// Each is followed by a module id: HASH_LENGTH_FILE_HASH, as in c953a6aa_4_e_cu_6426d4bb.
constexpr std::array<std::string_view, 3> kInternalMarks{"_GLOBAL__N__", "_INTERNAL_", "__nv_static_"};
constexpr std::size_t kHashLength = 8;

struct ModuleId {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string file;
};

bool is_hash(std::string_view text) {
  return text.size() == kHashLength &&
         std::all_of(text.begin(), text.end(), [](unsigned char letter) { return std::isxdigit(letter) != 0; });
}

// Reads the number at `at`, and moves `at` past it. Returns 0 where there is none.
std::size_t take_number(std::string_view text, std::size_t& at) {
  std::size_t number = 0;
  at = std::min(at, text.size());
  at = std::from_chars(text.data() + at, text.data() + text.size(), number).ptr - text.data();
  return std::min(number, text.size());
}

std::optional<ModuleId> module_id_at(std::string_view name, std::size_t begin) {
  if (begin > name.size() || !is_hash(name.substr(begin, kHashLength))) return std::nullopt;
  std::size_t at = begin + kHashLength + 1;
  const std::size_t length = take_number(name, at);
  if (length == 0 || at + length + 2 > name.size()) return std::nullopt;
  ModuleId id{begin, at + length + 2, std::string(name.substr(at + 1, length))};
  if (is_hash(name.substr(id.end, kHashLength))) id.end += kHashLength;
  return id;
}

std::optional<ModuleId> first_module_id(std::string_view name) {
  for (const std::string_view mark : kInternalMarks) {
    for (std::size_t at = name.find(mark); at != std::string_view::npos; at = name.find(mark, at + 1)) {
      std::size_t begin = at + mark.size();
      if (mark == kInternalMarks.back() && take_number(name, begin) > 0) begin += 2;
      if (auto id = module_id_at(name, begin)) return id;
    }
  }
  return std::nullopt;
}

// No tool prints a space before a signature's parenthesis, so "gemm (fp16, large)" is a name that someone chose.
bool ends_in_remark(std::string_view name) { return name.ends_with(')') && function_name(name).ends_with(' '); }

std::string without_parameters(std::string_view name) {
  return ends_in_remark(name) ? without_return_type(name) : function_name(name);
}

std::string label_of_name(std::string_view name, std::size_t width) {
  return ends_in_remark(name) ? shortened(without_return_type(name), width) : short_name(name, width);
}

// "@sm_90 TILE=8#2" gives " (sm_90 TILE=8 #2)".
std::string target_label(std::string_view ending) {
  if (ending.empty()) return "";
  return concat(" (", trim(replace_all(std::string(ending.substr(ending.starts_with('@') ? 1 : 0)), "#", " #")), ")");
}

}  // namespace

std::string stable_name(const Naming& kernel) {
  const bool named_by_compiler =
      kernel.name.starts_with("_Z") || kernel.name.starts_with("__nv_static_") || kernel.name.starts_with("cudapy::");
  std::string name = named_by_compiler && !kernel.demangled.empty() ? kernel.demangled : kernel.name;
  while (const auto id = first_module_id(name)) name.erase(id->begin, id->end - id->begin);
  return replace_all(std::move(name), "<unnamed>::", "(anonymous namespace)::");
}

std::string base_key(const Observation& observation) {
  std::string key = stable_name(observation);
  if (observation.arch) key += "@" + *observation.arch;
  for (const auto& [name, value] : observation.parameters) key += concat(" ", name, "=", value);
  return key;
}

std::string file_tag(const Naming& kernel) {
  if (const auto id = first_module_id(kernel.name)) return id->file;
  const std::string origin = kernel.origin.value_or("");
  return origin.substr(origin.find_last_of("/\\") + 1);
}

std::string name_without_signature(const Naming& kernel) {
  return plain_spelling(without_parameters(stable_name(kernel)));
}

std::string template_name(const Naming& kernel) {
  return std::string(without_template_arguments(name_without_signature(kernel)));
}

std::string parameter_list(std::string_view name) {
  return without_return_type(name).substr(without_parameters(name).size());
}

std::string kernel_label(const Naming& kernel, std::size_t width) {
  const std::string name = stable_name(kernel);
  const std::string label = label_of_name(name, width);
  const NameMarks& marks = kernel.name_marks;
  const bool needs_words = !marks.words.empty() && label != without_parameters(name);
  return concat(label, needs_words ? " " + marks.words : "", marks.parameters);
}

std::string distinct_label(const KernelReport& kernel) {
  const Observation& observation = kernel.observation;
  const std::string base = base_key(observation);
  const std::string& key = kernel.key.starts_with(base) ? kernel.key : base;
  return kernel_label(observation) + target_label(std::string_view(key).substr(stable_name(observation).size()));
}

std::string label_of_key(std::string_view key) {
  const std::size_t at = std::min(key.size(), key.rfind('@'));
  return kernel_label({.name = std::string(key.substr(0, at))}) + target_label(key.substr(at));
}

int key_number(const KernelReport& kernel) {
  const std::string numbered = base_key(kernel.observation) + "#";
  int number = 1;
  if (kernel.key.starts_with(numbered))
    std::from_chars(kernel.key.data() + numbered.size(), kernel.key.data() + kernel.key.size(), number);
  return number;
}

}  // namespace warpbound

#include "analyzer/profiler/python/python_stack.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>

#include "analyzer/profiler/python/foreign_object.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/program/launch_record.hpp"

namespace warpbound {

// Offsets in bytes, from CPython's headers for 64-bit machines.
struct PythonStack::Layout {
  std::string_view version;
  std::size_t thread_frame;                  // PyThreadState's frame, cframe or current_frame
  std::optional<std::size_t> current_frame;  // in a _PyCFrame, where that comes between
  std::size_t previous, code, instruction;   // in a frame
  std::optional<std::size_t> owner;          // in a frame, where some are the interpreter's own
  std::size_t file, function;                // in a code object
  std::optional<std::size_t> instructions;   // in a code object, where a frame has a pointer rather than an index
};

namespace {

constexpr std::array<PythonStack::Layout, 5> kLayouts{{{"3.10.", 24, {}, 24, 32, 96, {}, 104, 112, {}},
                                                       {"3.11.", 56, 8, 48, 32, 56, {}, 112, 128, 184},
                                                       {"3.12.", 56, 0, 8, 0, 56, 70, 112, 128, 192},
                                                       {"3.13.", 72, {}, 8, 0, 56, 70, 112, 128, 200},
                                                       {"3.14.", 72, {}, 8, 0, 56, 74, 112, 128, 208}}};

constexpr std::size_t kObjectType = 8;
// Frames with this owner or a later one hold no code of the program's.
constexpr char kOwnedByInterpreter = 3;
// A frame keeps flags in the lowest bits of its pointer to the code.
constexpr std::uintptr_t kPointerFlags = 3;
constexpr int kDeepest = 512;

template <class Symbol>
void load(Symbol& symbol, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    symbol = reinterpret_cast<Symbol>(dlsym(RTLD_DEFAULT, name));
    if (symbol != nullptr) return;
  }
  throw MachineError(concat("this Python lacks ", *names.begin()));
}

}  // namespace

PythonStack::PythonStack(const Layout& layout) : layout_(&layout) {
  load(code_type_, {"PyCode_Type"});
  load(is_finalizing_, {"Py_IsFinalizing", "_Py_IsFinalizing"});
  load(this_thread_, {"PyGILState_GetThisThreadState"});
  load(line_at_, {"PyCode_Addr2Line"});
  load(length_of_, {"PyUnicode_GetLength"});
  load(copy_letters_, {"PyUnicode_AsUCS4"});
}

std::optional<PythonStack> PythonStack::of_this_process() {
  const auto version_of = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "Py_GetVersion"));
  if (version_of == nullptr) return std::nullopt;
  const std::string_view version = version_of();
  const auto* layout =
      std::ranges::find_if(kLayouts, [&](const Layout& each) { return version.starts_with(each.version); });
  // These builds have larger objects.
  const bool is_unusual = contains(version, "free-threading") || dlsym(RTLD_DEFAULT, "_Py_RefTotal") != nullptr;
  if (layout != kLayouts.end() && !is_unusual) return PythonStack(*layout);
  throw MachineError(concat("only the usual builds of CPython 3.10 to 3.14 are known, and this is ",
                            trim(version.substr(0, version.find_first_of("(|")))));
}

// Gives `visit` each frame's code and the offset of its instruction, the innermost first.
template <class Visit>
void PythonStack::walk(Visit visit) const {
  const Layout& layout = *layout_;
  const void* thread = is_finalizing_() == 0 ? this_thread_() : nullptr;
  const void* frame = thread != nullptr ? member_at(thread, layout.thread_frame) : nullptr;
  if (frame != nullptr && layout.current_frame) frame = member_at(frame, *layout.current_frame);
  for (int depth = 0; frame != nullptr && depth < kDeepest; frame = member_at(frame, layout.previous), ++depth) {
    if (layout.owner && member_at<char>(frame, *layout.owner) >= kOwnedByInterpreter) continue;
    const std::uintptr_t address = member_at<std::uintptr_t>(frame, layout.code) & ~kPointerFlags;
    const auto* code = std::bit_cast<const void*>(address);
    if (code == nullptr || member_at(code, kObjectType) != code_type_) continue;
    visit(code, layout.instructions ? static_cast<int>(member_at<std::uintptr_t>(frame, layout.instruction) - address -
                                                       *layout.instructions)
                                    : 2 * member_at<int>(frame, layout.instruction));
  }
}

std::uint64_t PythonStack::hash() const {
  std::uint64_t hash = 0;
  // The file tells apart code that takes the address of code that was freed, as a notebook's cells do.
  walk([&](const void* code, int offset) {
    hash = mixed_key(mixed_key(hash, std::bit_cast<std::uintptr_t>(code) + offset),
                     member_at<std::uintptr_t>(code, layout_->file));
  });
  return hash;
}

std::string PythonStack::text_of(const void* string) const {
  std::u32string letters(length_of_(string), U' ');
  copy_letters_(string, letters.data(), std::ssize(letters), 0);
  // Python keeps each byte of a name that is not UTF-8 as a surrogate.
  std::ranges::replace_if(
      letters, [](char32_t letter) { return letter >= 0xD800 && letter <= 0xDFFF; }, U'\uFFFD');
  return std::filesystem::path(letters);
}

std::vector<PythonFrame> PythonStack::frames() const {
  std::vector<PythonFrame> frames;
  walk([&](const void* code, int offset) {
    frames.push_back({text_of(member_at(code, layout_->file)), text_of(member_at(code, layout_->function)),
                      std::max(0, line_at_(code, offset))});
  });
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace warpbound

#include "analyzer/inputs/binary/stalled_lines.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "analyzer/inputs/binary/line_table.hpp"
#include "analyzer/inputs/text/source_quotes.hpp"
#include "models/base/strings.hpp"
#include "models/data/report.hpp"

namespace warpbound {
namespace {

// The patterns are narrow, because users have folders called cuda/include and include/cuda too.
constexpr std::array kLibraryPaths{
    // The toolkit is known by its layout, its location and its headers' names, which are all that NVRTC may give.
    "*/targets/*-linux/include/*", "*/bin/../include/*", "*/bin/..//include/*", "/usr/local/cuda*/include/*",
    "/opt/cuda*/include/*", "/opt/nvidia/*/include/*", "*/include/crt/*", "*/include/cooperative_groups/*",
    "*/cuda_fp[0-9]*.h*", "*/cuda_bf16.h*", "*/sm_[0-9][0-9]_*.hpp", "*/device_atomic_functions.hpp", "*/__nv_*",
    // These are the system's headers and installed packages.
    "/usr/include/*", "/usr/local/include/*", "/usr/lib/*", "*/include/c++/*", "*/site-packages/*", "*/dist-packages/*",
    // Projects often keep their own copies of these libraries.
    "*/include/cccl/*", "*/include/cub/*", "*/cub/cub/*", "*/cub/agent/*", "*/cub/block/*", "*/cub/thread/*",
    "*/cub/warp/*", "*/include/thrust/*", "*/thrust/thrust/*", "*/libcudacxx/include/*", "*/include/cuda/std/*",
    "*/include/cuda/__*", "*/include/cutlass/*", "*/include/cute/*", "*/triton/language/*"};

// Picks the innermost frame in the user's code, or else the outermost frame. `is_library` caches the files seen so far.
const SourceFrame* frame_to_charge(const std::vector<SourceFrame>& frames, std::map<std::string, bool>& is_library) {
  const SourceFrame* outermost = nullptr;
  for (const SourceFrame& frame : frames) {
    if (frame.line == 0) continue;
    const auto [file, is_new] = is_library.try_emplace(frame.path());
    if (is_new) file->second = is_library_path(file->first);
    if (!file->second) return &frame;
    outermost = &frame;
  }
  return outermost;
}

}  // namespace

bool is_library_path(const std::string& path) {
  const std::string with_folder = path.starts_with('/') ? path : "./" + path;
  return std::any_of(kLibraryPaths.begin(), kLibraryPaths.end(),
                     [&](const char* pattern) { return fnmatch(pattern, with_folder.c_str(), 0) == 0; });
}

std::vector<LineStalls> stalled_lines(const std::vector<AddressStalls>& addresses, std::string_view cubin) {
  const LineTable table{ByteView(cubin)};
  std::map<std::string, bool> is_library;
  std::map<std::pair<std::string, int>, std::map<std::string, double>> by_line;
  double total = 0;
  for (const AddressStalls& address : addresses) {
    const std::vector<SourceFrame> frames = table.frames_at(address.function, address.offset);
    const SourceFrame* frame = frame_to_charge(frames, is_library);
    if (frame == nullptr) continue;
    for (const auto& [reason, count] : address.samples) {
      if (count <= 0) continue;
      by_line[{frame->path(), frame->line}][reason] += count;
      total += count;
    }
  }

  std::vector<LineStalls> lines;
  for (auto& [place, samples] : by_line) {
    double here = 0;
    for (const auto& sample : samples) here += sample.second;
    for (auto& sample : samples) sample.second /= here;
    lines.push_back({place.first, place.second, here / total, std::move(samples)});
  }
  std::stable_sort(lines.begin(), lines.end(), [](const auto& a, const auto& b) { return a.share > b.share; });
  return lines;
}

void add_source_text(std::vector<LineStalls>& lines) {
  SourceQuotes quotes;
  for (LineStalls& line : std::span(lines).first(std::min(lines.size(), kMostQuotedLines)))
    line.source = quotes.line_of(line.file, line.line);
}

}  // namespace warpbound

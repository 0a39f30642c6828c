#include "analyzer/simulator/sampling/sharing.hpp"

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/counting/tally.hpp"

namespace warpbound::sim {
namespace {

// If a block touches more lines than this, only every few of its pages are compared.
constexpr std::size_t kComparedLines = 16384;

// `visit` gets the stream, the line, and its sectors. Reads count in whole granules. Lines are numbered by buffer and
// offset, so that the pages that are compared, and thus the prediction, do not depend on where the buffers lie.
template <class Visit>
void each_stream(const GlobalMemory& memory, const LineUses& lines, Visit visit) {
  constexpr Bits page_bytes = Bits{kPageLines} * kLineBytes;
  lines.each([&](const LineUse& use) {
    const Bits address = use.number * kLineBytes;
    if (space_at(address) != Space::global) return;
    // The last byte, since a buffer may start within a line.
    const Buffer& buffer = memory.buffer_at(address + kLineBytes - 1);
    const Bits offset = address - buffer.address / page_bytes * page_bytes;
    const Bits line = ((buffer.index + 1) * kBufferSpacing + offset) / kLineBytes;
    const auto granules = static_cast<std::uint8_t>(((use.read & 3) != 0 ? 3 : 0) | ((use.read & 12) != 0 ? 12 : 0));
    if (granules != 0) visit(AccessStream{buffer.index, false}, line, granules);
    if (use.written != 0) visit(AccessStream{buffer.index, true}, line, use.written);
  });
}

}  // namespace

double StreamSharing::extent_bytes() const {
  return static_cast<double>(highest < lowest ? 1 : highest - lowest + 1) * kLineBytes;
}

double StreamSharing::window_bytes() const {
  const double travel = extent_bytes() - widest_bytes;
  double narrowest = extent_bytes();
  for (const double direction : {1, -1}) {
    double behind = extent_bytes(), ahead = -extent_bytes();
    for (const auto& [place, line] : starts) {
      const double offset = static_cast<double>(line - lowest) * kLineBytes - direction * place * travel;
      behind = std::min(behind, offset);
      ahead = std::max(ahead, offset);
    }
    narrowest = std::min(narrowest, widest_bytes + std::max(0.0, ahead - behind));
  }
  return narrowest;
}

void SharingFinder::add_block(double place, const LineUses& lines) {
  std::map<AccessStream, StreamSharing> own;
  each_stream(memory_, lines, [&](AccessStream stream, Bits line, std::uint8_t /*sectors*/) {
    StreamSharing& sharing = own[stream];
    sharing.lowest = std::min(sharing.lowest, line);
    sharing.highest = std::max(sharing.highest, line);
  });
  for (const auto& [stream, theirs] : own) {
    StreamSharing& all = streams_[stream];
    all.lowest = std::min(all.lowest, theirs.lowest);
    all.highest = std::max(all.highest, theirs.highest);
    all.starts.emplace_back(place, theirs.lowest);
    all.widest_bytes = std::max(all.widest_bytes, theirs.extent_bytes());
  }
}

std::map<AccessStream, SharingFinder::Overlap> SharingFinder::join(const LineUses& lines) {
  std::map<AccessStream, Overlap> overlaps;
  ++length_;
  each_stream(memory_, lines, [&](AccessStream stream, Bits line, std::uint8_t sectors) {
    const Bits page = line / kPageLines;
    if (thinning_ > 1 && mixed(page) % thinning_ != 0) return;
    Overlap& overlap = overlaps[stream];
    std::uint8_t& known = stream.is_written ? row_[line].written : row_[line].read;
    overlap.bytes += std::popcount(sectors);
    overlap.fresh_bytes += std::popcount(static_cast<std::uint8_t>(sectors & ~known));
    known |= sectors;
    LineUse& use = row_pages_[2 * page + (stream.is_written ? 1 : 0)];
    if (use.fetch_round != static_cast<std::uint32_t>(length_)) ++overlap.pages;
    if (use.fetch_round == 0) ++overlap.fresh_pages;
    use.fetch_round = length_;
  });
  return overlaps;
}

void SharingFinder::start_row(int axis, const LineUses& lines) {
  axis_ = axis;
  length_ = 0;
  thinning_ = 1 + lines.size() / kComparedLines;
  row_ = row_pages_ = {};
  overlaps_.clear();
  join(lines);
}

void SharingFinder::extend_row(const LineUses& lines) {
  for (const auto& [stream, overlap] : join(lines)) {
    Overlap& all = overlaps_[stream];
    all = {all.bytes + overlap.bytes, all.fresh_bytes + overlap.fresh_bytes, all.pages + overlap.pages,
           all.fresh_pages + overlap.fresh_pages};
  }
}

void SharingFinder::end_row(const LineUses* distant) {
  const double most_hidden = 1.0 / length_;
  for (const auto& [stream, overlap] : overlaps_) {
    streams_[stream].fresh[axis_] = overlap.fresh_bytes / overlap.bytes;
    streams_[stream].fresh_pages[axis_] = overlap.fresh_pages / overlap.pages;
  }
  if (distant == nullptr) return;
  for (const auto& [stream, overlap] : join(*distant)) {
    if (streams_[stream].fresh[axis_] < most_hidden / 2 && overlap.fresh_bytes > overlap.bytes / 2)
      streams_[stream].hidden_fresh[axis_] = most_hidden;
  }
}

}  // namespace warpbound::sim

#include "analyzer/simulator/counting/requests.hpp"

#include <algorithm>

namespace warpbound::sim {
namespace {

constexpr int kBankBytes = 4;
constexpr int kBanks = 32;

// The most turns that any bank needs. Wide accesses take neighbouring banks together, so they count in wider ones.
int turns_for(const Lanes& addresses, Mask mask, int width, bool collide) {
  const int shift = std::countr_zero(static_cast<unsigned>(width));
  const int banks = kBanks * kBankBytes / width;
  std::array<std::uint8_t, kBanks> turns{};
  std::array<std::array<Bits, kWarpSize>, kBanks> words;
  int most = 0;
  each_lane(mask, [&](int lane) {
    const Bits word = addresses[lane] >> shift;
    const Bits bank = word & (banks - 1);
    const Bits* taken = words[bank].data();
    if (turns[bank] > 0 && !collide &&
        (taken[turns[bank] - 1] == word || std::count(taken, taken + turns[bank], word) > 0))
      return;
    words[bank][turns[bank]++] = word;
    most = std::max<int>(most, turns[bank]);
  });
  return most;
}

bool pairs_agree(const Lanes& addresses, Mask mask, int distance) {
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (addresses[lane] != addresses[lane ^ distance] && has_lane(mask, lane) && has_lane(mask, lane ^ distance))
      return false;
  }
  return true;
}

// Sorts the active lanes' addresses into `sorted`, and returns how many there are.
int sorted_addresses(const Lanes& addresses, Mask mask, Lanes& sorted) {
  int count = 0;
  each_lane(mask, [&](int lane) { sorted[count++] = addresses[lane]; });
  std::sort(sorted.begin(), sorted.begin() + count);
  return count;
}

}  // namespace

BankUse bank_use(const Lanes& addresses, Mask mask, int bytes, bool collide) {
  // Eight bytes go by half warps and sixteen by quarters, or twice as many threads where pairs of them agree.
  const int width = std::max(bytes, kBankBytes);
  int lanes = kWarpSize * kBankBytes / width;
  if (lanes < kWarpSize && !collide && (pairs_agree(addresses, mask, 1) || pairs_agree(addresses, mask, 2))) lanes *= 2;
  BankUse use;
  for (int first = 0; first < kWarpSize; first += lanes) {
    const Mask part = mask & static_cast<Mask>(low_bits(kAllLanes, lanes) << first);
    if (part == 0) continue;
    use.wavefronts += turns_for(addresses, part, width, collide);
    ++use.fewest;
  }
  return use;
}

TouchedLines::TouchedLines(const Lanes& addresses, Mask mask, int bytes) {
  Bits last = 0, highest = 0;
  Line* line = nullptr;
  each_lane(mask, [&](int lane) {
    const Bits address = addresses[lane], number = address / kLineBytes;
    if (address == last) return;
    last = address;
    if (line == nullptr || line->number != number) {
      Line* const unused = lines.data() + count;
      line = number > highest
                 ? unused
                 : std::find_if(lines.data(), unused, [&](const Line& one) { return one.number == number; });
      if (line == unused) lines[count++] = {number, 0, 0};
      highest = std::max(highest, number);
    }
    line->sectors |= 1 << address % kLineBytes / kSectorBytes;
    line->bytes = std::min(line->bytes + bytes, std::popcount(line->sectors) * kSectorBytes);
  });
}

int atomic_passes(const Lanes& addresses, Mask mask) {
  Lanes sorted;
  const int count = sorted_addresses(addresses, mask, sorted);
  int passes = 0;
  for (int at = 0, run = 0, longest = 0; at < count; ++at) {
    run = at > 0 && sorted[at] == sorted[at - 1] ? run + 1 : 1;
    if (at > 0 && sorted[at] / kSectorBytes != sorted[at - 1] / kSectorBytes) longest = 0;
    if (run > longest) ++longest, ++passes;
  }
  return passes;
}

int distinct_addresses(const Lanes& addresses, Mask mask) {
  Lanes sorted;
  const int count = sorted_addresses(addresses, mask, sorted);
  return static_cast<int>(std::unique(sorted.begin(), sorted.begin() + count) - sorted.begin());
}

}  // namespace warpbound::sim

// One thread follows a chain of dependent loads through `lines` cache lines, in a scattered order. All other warps
// read `background` meanwhile, for `load_cycles`. Both buffers hold their own indices. LEVEL: 0 shared, 1 L1, 2 beyond.
constexpr unsigned kWordsPerLine = 32;
constexpr u64 kScatter = 2654435761ULL;  // a prime, so that every line is visited

__device__ unsigned line_at(u64 place, unsigned lines) { return place * kScatter % lines * kWordsPerLine; }

template <class Value>
__device__ Value fetch(const Value* address) {
  return LEVEL == 2 ? __ldcg(address) : __ldca(address);
}

__device__ unsigned make_load(const uint4* background, unsigned mask, long long cycles, const unsigned* tile) {
  unsigned noise = 0;
  unsigned at = thread_index();
  for (const long long start = clock64(); clock64() - start < cycles;) {
#pragma unroll
    for (int load = 0; load < 2; ++load, at += thread_count() + 32) {
      if (LEVEL == 0) {
        noise |= *static_cast<const volatile unsigned*>(tile + at % 1024) >> 31;
      } else {
        const uint4 value = fetch(background + (at & mask));
        noise |= (value.x | value.y | value.z | value.w) >> 31;
      }
    }
  }
  return noise;
}

extern "C" __global__ void probe(u64* verified, u64* cycles, const unsigned* chain, unsigned lines, unsigned hops,
                                 unsigned warm_lines, const uint4* background, unsigned mask, long long load_cycles) {
  __shared__ unsigned tile[1024];
  for (unsigned index = threadIdx.x; index < 1024; index += blockDim.x) tile[index] = 4 * index;
  // Warmed in the chain's own order, so that a chain larger than the cache always meets evicted lines.
  unsigned noise = 0;
  for (unsigned place = threadIdx.x; place < warm_lines && blockIdx.x == 0; place += blockDim.x) {
    noise |= fetch(chain + line_at(place, lines)) >> 31;
  }
  __syncthreads();

  bool arrived = false;
  if (thread_index() == 0) {
    for (const long long start = clock64(); clock64() - start < load_cycles / 16;) {
    }
    // The next line's distance is worked out while the load is under way, which leaves one addition in the chain.
    const unsigned scale = LEVEL == 0 ? 4 : 1;
    const unsigned span = lines * kWordsPerLine * scale;
    const unsigned step = line_at(1, lines) * scale;
    unsigned at = 0;
    unsigned planned = 0;
    const long long start = clock64();
#pragma unroll 16
    for (unsigned hop = 0; hop < hops; ++hop) {
      const unsigned distance = planned + step < span ? step : step - span;
      planned += distance;
      at =
          distance + (LEVEL == 0 ? *reinterpret_cast<const volatile unsigned*>(reinterpret_cast<const char*>(tile) + at)
                                 : fetch(chain + at));
    }
    arrived = at == line_at(hops, lines) * scale;
    if (arrived) *cycles = clock64() - start;
  } else if (thread_index() >= 32) {
    noise |= make_load(background, mask, load_cycles, tile);
  }
  __syncwarp();
  report(verified, arrived + noise);
}

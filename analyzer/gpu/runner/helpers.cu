// The kernels that prepare and inspect a launch. Compiled at run time for the GPU at hand.
using u64 = unsigned long long;

// helpers.cpp defines TYPE_NAME and FILL_NAME for each ValueType and Fill.
__device__ bool is_floating(int type) {
  return type == TYPE_half || type == TYPE_bfloat16 || type == TYPE_float32 || type == TYPE_float64;
}

struct Contents {
  u64 elements;
  u64 seed;
  u64 constant;
  double low;  // of a random fill's range, which is empty if it has none
  double high;
  int type;
  int bytes;
  int fill;
};

__device__ u64 mix(u64 x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
  return x ^ x >> 31;
}

// A Feistel network shuffles [0, 4^half); walking its cycles narrows that to [0, count).
__device__ u64 shuffle(u64 x, u64 count, u64 seed, bool backwards) {
  const int half = (65 - __clzll(count)) / 2;
  const u64 mask = (1ULL << half) - 1;
  do {
    u64 parts[2] = {x >> half, x & mask};
#pragma unroll
    for (int step = 0; step < 4; ++step) {
      const int round = backwards ? 3 - step : step;
      parts[round % 2] ^= mix(parts[1 - round % 2] + mix(seed + round)) & mask;
    }
    x = parts[0] << half | parts[1];
  } while (x >= count);
  return x;
}

__device__ u64 encode(int type, double value) {
  if (type == TYPE_float64) return __double_as_longlong(value);
  const float single = __double2float_rz(value);  // Towards zero, so that a random value stays below 1.
  if (type == TYPE_float32) return __float_as_uint(single);
  if (type == TYPE_bfloat16) return __float_as_uint(single) >> 16;
  unsigned short bits;
  asm("cvt.rz.f16.f32 %0, %1;" : "=h"(bits) : "f"(single));
  return bits;
}

__device__ double decode(int type, u64 bits) {
  if (type == TYPE_float64) return __longlong_as_double(bits);
  if (type != TYPE_half) return __uint_as_float(type == TYPE_bfloat16 ? bits << 16 : bits);
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
  return value;
}

// Towards minus infinity, so that a value stays below the end of its range.
__device__ u64 encode_down(int type, double value) {
  const u64 bits = encode(type, value);
  return decode(type, bits) > value ? bits + 1 : bits;
}

__device__ u64 scatter(u64 index, u64 seed) { return mix(index * 0x9e3779b97f4a7c15ULL + mix(seed)); }

__device__ u64 random_bits(const Contents& contents, u64 index) {
  const u64 bits = scatter(index, contents.seed);
  const double width = contents.high - contents.low;
  if (!is_floating(contents.type))
    return width > 0 ? static_cast<long long>(contents.low) + bits % static_cast<u64>(width) : bits;
  const double fraction = static_cast<double>(bits >> 11) / 9007199254740992.0;
  return width > 0 ? encode_down(contents.type, fma(width, fraction, contents.low)) : encode(contents.type, fraction);
}

__device__ u64 initial_bits(const Contents& contents, u64 index) {
  const bool floating = is_floating(contents.type);
  u64 bits = 0;
  if (contents.fill == FILL_iota) bits = floating ? encode(contents.type, static_cast<double>(index)) : index;
  if (contents.fill == FILL_constant) bits = contents.constant;
  if (contents.fill == FILL_random) bits = random_bits(contents, index);
  if (contents.fill == FILL_permutation) {
    // Each element points to its successor in a shuffled order, which makes one cycle.
    const u64 place = shuffle(index, contents.elements, contents.seed, true) + 1;
    bits = shuffle(place == contents.elements ? 0 : place, contents.elements, contents.seed, false);
  }
  return contents.bytes == 8 ? bits : bits & ((1ULL << 8 * contents.bytes) - 1);
}

__device__ u64 load_bits(const void* data, int bytes, u64 index) {
  if (bytes == 1) return static_cast<const unsigned char*>(data)[index];
  if (bytes == 2) return static_cast<const unsigned short*>(data)[index];
  return bytes == 4 ? static_cast<const unsigned*>(data)[index] : static_cast<const u64*>(data)[index];
}

__device__ u64 stream_bits(const void* data, int bytes, u64 index) {
  if (bytes == 1) return __ldcs(static_cast<const unsigned char*>(data) + index);
  if (bytes == 2) return __ldcs(static_cast<const unsigned short*>(data) + index);
  return bytes == 4 ? __ldcs(static_cast<const unsigned*>(data) + index)
                    : __ldcs(static_cast<const u64*>(data) + index);
}

__device__ void store_bits(void* data, int bytes, u64 index, u64 bits) {
  if (bytes == 1) static_cast<unsigned char*>(data)[index] = bits;
  if (bytes == 2) static_cast<unsigned short*>(data)[index] = bits;
  if (bytes == 4) static_cast<unsigned*>(data)[index] = bits;
  if (bytes == 8) static_cast<u64*>(data)[index] = bits;
}

__device__ u64 wanted_bits(const void* source, const Contents& contents, u64 index) {
  return source != nullptr ? load_bits(source, contents.bytes, index) : initial_bits(contents, index);
}

#define FOR_EACH(index, count)                                                               \
  for (u64 index = static_cast<u64>(blockIdx.x) * blockDim.x + threadIdx.x; index < (count); \
       index += static_cast<u64>(gridDim.x) * blockDim.x)

// From `source`, or with the initial contents where that is null.
extern "C" __global__ void warpbound_fill(void* data, const void* source, Contents contents) {
  FOR_EACH(index, contents.elements) store_bits(data, contents.bytes, index, wanted_bits(source, contents, index));
}

// The same, where few elements differ. It writes only those, and L2 drops what it reads before anything else.
extern "C" __global__ void warpbound_patch(void* data, const void* source, Contents contents) {
  FOR_EACH(index, contents.elements) {
    const u64 bits = source != nullptr ? stream_bits(source, contents.bytes, index) : initial_bits(contents, index);
    if (stream_bits(data, contents.bytes, index) != bits) store_bits(data, contents.bytes, index, bits);
  }
}

// Against `other`, or against the initial contents where that is null. Adds to a BufferTotals.
extern "C" __global__ void warpbound_compare(const void* data, const void* other, Contents contents, double tolerance,
                                             u64* totals) {
  u64 counts[4] = {};
  FOR_EACH(index, contents.elements) {
    const u64 bits = load_bits(data, contents.bytes, index);
    const u64 expected = wanted_bits(other, contents, index);
    counts[2] += bits;
    counts[3] += scatter(index, bits);
    if (bits == expected) continue;
    bool close = false;
    if (is_floating(contents.type)) {
      const double value = decode(contents.type, bits);
      const double wanted = decode(contents.type, expected);
      counts[1] += !isfinite(value);
      // The tolerance squared is an absolute floor, for results that cancel to nearly zero.
      close = tolerance > 0 &&
              (fabs(value - wanted) <= tolerance * (fabs(wanted) + tolerance) || (isnan(value) && isnan(wanted)));
    }
    counts[0] += !close;
  }
  for (int which = 0; which < 4; ++which) {
    for (int gap = 16; gap > 0; gap /= 2) counts[which] += __shfl_down_sync(~0u, counts[which], gap);
    if (threadIdx.x % 32 == 0 && counts[which] != 0) atomicAdd(&totals[which], counts[which]);
  }
}

extern "C" __global__ void warpbound_wait(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

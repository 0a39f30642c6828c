// Kernels for the tests that need a GPU. Those that check something trap when it is wrong.
#include <cooperative_groups.h>

#include <cstdio>

#define KERNEL extern "C" __global__ void

__device__ size_t thread_index() { return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ void require(bool condition) {
  if (!condition) __trap();
}

struct Inner {
  short small;
  double wide;
};
struct Settings {
  char tag;
  float* out;
  Inner inner;
  int count;
};

KERNEL takes_struct(Settings settings, unsigned long long big) {
  require(settings.tag == -7 && settings.inner.small == 300 && settings.inner.wide == 0.25 && big == ~0ULL);
  if (thread_index() < settings.count) settings.out[thread_index()] = 1;
}

KERNEL checks_fills(const float* random, const int* iota, const unsigned* cycle, const char* file, int count) {
  float sum = 0;
  unsigned at = 0;
  for (int index = 0; index < count; ++index) {
    require(random[index] >= 0 && random[index] < 1 && iota[index] == index);
    sum += random[index];
    at = cycle[at];
    require((at == 0) == (index == count - 1));
  }
  require(fabsf(sum / count - 0.5f) < 0.05f && file[0] == 'a' && file[3] == 'd');
}

KERNEL clustered(unsigned* out, unsigned size) {
#if __CUDA_ARCH__ >= 900
  const auto cluster = cooperative_groups::this_cluster();
  require(cluster.num_blocks() == size);
  cluster.sync();
#endif
  out[blockIdx.x] = 1;
}

KERNEL cooperative(unsigned* flags) {
  flags[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
  require(flags[gridDim.x - 1 - blockIdx.x] == 1);
}

KERNEL needs_fresh_counter(unsigned* counter) { require(atomicAdd(counter, 1) == 0); }

KERNEL writes_far_away(float* out) { out[(thread_index() + 1) << 32] = 1; }

KERNEL waits(unsigned* out, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  *out = 1;
}

KERNEL divides(const float* in, float* out) { out[thread_index()] = 1 / in[thread_index()]; }

#ifndef FACTOR
#define FACTOR 2
#endif
KERNEL scales(const float* in, float* out) {
  require(FACTOR != 0);
  out[thread_index()] = fabsf(FACTOR) * in[thread_index()];
}

KERNEL follows_links(const unsigned* next, unsigned* out, int hops) {
  unsigned at = thread_index() / 32;
  for (int hop = 0; hop < hops; ++hop) at = next[at];  // the hot line
  out[thread_index()] = at;
}

KERNEL reads_strided(const float* in, float* out) { out[thread_index()] = in[8 * thread_index()]; }

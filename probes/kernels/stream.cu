// Reads, writes or copies (READS, WRITES) with LOADS accesses of WORDS x 4 bytes in flight in each thread. The input
// holds its own indices. `mask` wraps the addresses, to keep them within L2.
#if WORDS == 4
using Vector = uint4;
__device__ Vector vector_at(unsigned index) { return {4 * index, 4 * index + 1, 4 * index + 2, 4 * index + 3}; }
__device__ bool holds(Vector value, unsigned index) { return value.x + value.y + value.z + value.w == 16 * index + 6; }
#else
using Vector = unsigned;
__device__ Vector vector_at(unsigned index) { return index; }
__device__ bool holds(Vector value, unsigned index) { return value == index; }
#endif

extern "C" __global__ void probe(u64* verified, const Vector* in, Vector* out, unsigned steps, unsigned mask) {
  const unsigned stride = thread_count();
  unsigned at = thread_index();
  unsigned correct = 0;
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step, at += LOADS * stride) {
    Vector values[LOADS];
#pragma unroll
    for (int load = 0; load < LOADS; ++load) {
      const unsigned index = (at + load * stride) & mask;
      values[load] = READS ? __ldcg(in + index) : vector_at(index);
    }
#pragma unroll
    for (int load = 0; load < LOADS; ++load) {
      const unsigned index = (at + load * stride) & mask;
      if (WRITES) __stcg(out + index, values[load]);
      correct += holds(values[load], index);
    }
  }
  report(verified, correct);
}

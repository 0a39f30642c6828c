// Four-byte accesses in a PATTERN: 0 reads with a stride and an offset, 1 reads at random, 2 adds atomically at random.
__device__ unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

extern "C" __global__ void probe(u64* verified, unsigned* data, unsigned steps, unsigned mask, unsigned stride,
                                 unsigned offset) {
  constexpr int loads = 4;
  unsigned at = thread_index();
  unsigned correct = 0;
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) {
    unsigned indices[loads];
    unsigned values[loads];
#pragma unroll
    for (int load = 0; load < loads; ++load, at += thread_count()) {
      indices[load] = (PATTERN == 0 ? at * stride + offset : scramble(at)) & mask;
      if (PATTERN == 2) atomicAdd(data + indices[load], 1);
      values[load] = PATTERN == 2 ? indices[load] : data[indices[load]];
    }
#pragma unroll
    for (int load = 0; load < loads; ++load) correct += values[load] == indices[load];
  }
  report(verified, correct);
}

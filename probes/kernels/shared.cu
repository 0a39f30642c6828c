// Reads shared memory, each lane `stride` words after its neighbour.
extern "C" __global__ void probe(u64* verified, unsigned steps, unsigned stride) {
  constexpr unsigned words = 1024;
  constexpr unsigned loads = 16;
  __shared__ unsigned tile[words + loads];
  for (unsigned index = threadIdx.x; index < words + loads; index += blockDim.x) tile[index] = index;
  __syncthreads();
  const unsigned first = threadIdx.x * stride % words;
  const volatile unsigned* mine = tile + first;
  unsigned sum = 0;
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (unsigned load = 0; load < loads; ++load) sum += mine[load];
  }
  report(verified, sum == steps * (loads * first + loads * (loads - 1) / 2));
}

// Does next to nothing, so that its time is that of starting blocks. One block in 1,024 reports that it ran.
extern "C" __global__ void probe(u64* verified) {
  if (blockIdx.x % 1024 == 0) report(verified, threadIdx.x == 0);
}

// Every warp follows its own chain of dependent loads through a buffer that holds its own indices: one load in flight
// per warp, so that only occupancy hides the latency.
extern "C" __global__ void probe(u64* verified, const unsigned* in, unsigned steps, unsigned mask) {
  const auto next = [&](unsigned at) { return (at * 1664525u + 1013904224u) & mask & ~31u; };
  unsigned at = static_cast<unsigned>(thread_index() / 32) * 2654435761u & mask & ~31u;
  unsigned correct = 0;
#pragma unroll 1
  for (unsigned step = 0; step < steps; ++step) {
    const unsigned value = __ldcg(in + at);
    correct += value == at;
    at = next(value);
  }
  report(verified, correct);
}

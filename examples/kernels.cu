// Kernels for launches.json: each shows one kind of limit.

__device__ size_t thread_index() { return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; }

// With float, too few bytes are in flight to keep DRAM busy; with float4, enough are.
template <class Element>
__global__ void copy(const Element* in, Element* out) {
  out[thread_index()] = in[thread_index()];
}

// Eight independent multiply-adds per step keep the FP32 pipe full.
__global__ void polynomial(float* out, float x, int steps) {
  float sums[8];
  for (int chain = 0; chain < 8; ++chain) sums[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    for (float& sum : sums) sum = sum * x + x;
  }
  float total = 0;
  for (const float sum : sums) total += sum;
  out[thread_index()] = total;
}

// Loops over the whole array, so any grid gives the right answer, but a small one leaves most of the GPU idle.
__global__ void scale(float4* data, float factor, int count) {
  for (size_t index = thread_index(); index < count; index += static_cast<size_t>(gridDim.x) * blockDim.x) {
    const float4 value = data[index];
    data[index] = {factor * value.x, factor * value.y, factor * value.z, factor * value.w};
  }
}

// One kernel for each thing that a cubin records.
extern "C" __global__ void plain(float* out) { out[threadIdx.x] = 1; }

extern "C" __global__ void __launch_bounds__(96) bounded(float* out) {
  __shared__ float tile[768];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[767 - threadIdx.x];
}

extern "C" __global__ void __launch_bounds__(512, 2) spilling(float* out, int rounds) {
  float live[72];
#pragma unroll
  for (int i = 0; i < 72; ++i) live[i] = out[i * blockDim.x + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 72; ++i) live[i] *= live[(i + 7) % 72];
  }
#pragma unroll
  for (int i = 0; i < 72; ++i) out[i * blockDim.x + threadIdx.x] = live[i];
}

#if __CUDA_ARCH__ >= 900
#define PAIRED __cluster_dims__(2, 1, 1)
#else
#define PAIRED
#endif
extern "C" __global__ void PAIRED paired(float* out) { out[blockIdx.x] = 2; }

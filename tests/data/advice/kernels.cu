// Each kernel has one fault, and with `cured` it follows the advice on that.

__constant__ float palette[128];

template <bool cured>
__global__ void shade(const unsigned* seeds, float* out) {
  __shared__ float copy[128];
  if (cured) {
    if (threadIdx.x < 128) copy[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
  }
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = seeds[i];
  float total = 0;
  for (int step = 0; step < 64; ++step) {
    state = state * 1664525 + 1013904223;
    total += cured ? copy[state >> 25] : palette[state >> 25];
  }
  out[128 + i] = total;
}

template <bool cured>
__global__ void segment_sums(const float* values, float* sums) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[i];
  for (int distance = 16; cured && distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  if (!cured || threadIdx.x % 32 == 0) atomicAdd(&sums[i / 64], value);
}

struct Weights {
  float of[256];
};

__device__ __noinline__ float weighted(const Weights& weights, float value, int index) {
  return weights.of[index % 256] * value;
}

extern "C" __global__ void weigh(Weights weights, float* data, int index) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = weighted(weights, data[i], index);
}

__global__ void relax(float* data, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = data[i];
  for (int step = 0; step < steps; ++step) value = value * value + 0.1F;
  data[i] = value;
}

// One of its three loads is scattered.
__global__ void blend(const float* a, const float* b, const float* c, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float near = a[i] + b[i];
  out[i] = near + c[16 * i];
}

template <int copies>
__global__ void tally(const unsigned* keys, float* totals, int count) {
  __shared__ float bins[4][copies];
  if (threadIdx.x < 4 * copies) bins[threadIdx.x / copies][threadIdx.x % copies] = 0;
  __syncthreads();
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[keys[i] % 4][threadIdx.x % copies], 0.5F);
  __syncthreads();
  if (threadIdx.x >= 4) return;
  float total = 0;
  for (const float part : bins[threadIdx.x]) total += part;
  atomicAdd(&totals[threadIdx.x], total);
}

template <int rows>
__global__ void column_sums(const float* values, float* sums) {
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += values[(blockIdx.y * rows + row) * 8192 + blockIdx.x * 256 + threadIdx.x];
  atomicAdd(&sums[blockIdx.x * 256 + threadIdx.x], sum);
}

template <bool cured>
__global__ void digit_sum(unsigned* data, unsigned base) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned rest = data[i], sum = 0;
  for (unsigned place = 0; place < 8; ++place) {
    const unsigned divisor = cured ? 10 + place : base + place;
    sum += rest % divisor;
    rest /= divisor;
  }
  data[i] = sum;
}

__global__ void shortest_paths(const float* in, float* out, int n) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  float best = 1e30F;
  for (int k = 0; k < n; ++k) best = fminf(best, in[blockIdx.y * n + k] + in[k * n + column]);
  out[blockIdx.y * n + column] = best;
}

__global__ void blur_rows(const float* image, float* blurred, int width, int radius) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const float* row = image + blockIdx.y * width;
  float sum = 0;
  for (int tap = -radius; tap <= radius; ++tap) sum += tap * row[min(max(x + tap, 0), width - 1)];
  blurred[blockIdx.y * width + x] = sum;
}

// Each thread multiplies matrices of its own.
__global__ void small_products(const float* a, const float* b, float* c) {
  const int first = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      float sum = 0;
      for (int k = 0; k < 4; ++k) sum += a[first + 4 * row + k] * b[first + 4 * k + column];
      c[first + 4 * row + column] = sum;
    }
  }
}

__global__ void count_bits(const unsigned* words, int* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int count = 0;
  for (int part = 0; part < 8; ++part) {
    const unsigned word = words[part * gridDim.x * blockDim.x + i];
#pragma unroll
    for (int bit = 0; bit < 32; ++bit) count += word >> bit & 1;
  }
  counts[i] = count;
}

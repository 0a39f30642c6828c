// More faults and cures, in the manner of pairs.cu. They were written once the findings' rules stood.
#define KERNEL extern "C" __global__ void

__device__ inline unsigned thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned thread_count() { return gridDim.x * blockDim.x; }

KERNEL dot(const float* a, const float* b, float* out, int n) {
  float sum = 0;
  for (unsigned i = thread_id(); i < n; i += thread_count()) sum += a[i] * b[i];
  out[thread_id()] = sum;
}

KERNEL add(const float* a, const float* b, float* out) { out[thread_id()] = a[thread_id()] + b[thread_id()]; }

KERNEL brighten(const unsigned char* in, unsigned char* out) { out[thread_id()] = in[thread_id()] | 16; }  // bytes

KERNEL brighten_wide(const uint4* in, uint4* out) {
  const uint4 v = in[thread_id()];
  out[thread_id()] = {v.x | 0x10101010, v.y | 0x10101010, v.z | 0x10101010, v.w | 0x10101010};
}

KERNEL sum_own_rows(const float* in, float* out, int length) {
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += in[thread_id() * length + i];  // thread_per_row
  out[thread_id()] = sum;
}

KERNEL sum_own_columns(const float* in, float* out, int length) {
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += in[i * thread_count() + thread_id()];
  out[thread_id()] = sum;
}

KERNEL write_field(const float* in, float* out, int fields) {
  out[thread_id() % (thread_count() / fields) * fields + thread_id() / (thread_count() / fields)] =  // strided_store
      in[thread_id()];
}

template <int Pitch>
__device__ void multiply_by_transposed(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32], right[32][Pitch];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int base = 0; base < n; base += 32) {
    left[y][x] = a[(blockIdx.y * 32 + y) * n + base + x];
    right[y][x] = b[(blockIdx.x * 32 + y) * n + base + x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[y][k] * static_cast<volatile float&>(right[x][k]);  // transposed_tile
    __syncthreads();
  }
  c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}
KERNEL multiply_32(const float* a, const float* b, float* c, int n) { multiply_by_transposed<32>(a, b, c, n); }
KERNEL multiply_33(const float* a, const float* b, float* c, int n) { multiply_by_transposed<33>(a, b, c, n); }

template <int Unrolled>
__device__ void smooth(const float* in, float* out, int steps) {
  float window[16];
#pragma unroll Unrolled
  for (int i = 0; i < 16; ++i) window[i] = in[thread_id()] + i;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll Unrolled
    for (int i = 0; i < 16; ++i) window[i] = window[i] * 0.5f + window[(i + 5) % 16];  // rolled_window
  }
  out[thread_id()] = window[0] + window[9];
}
KERNEL smooth_rolled(const float* in, float* out, int steps) { smooth<1>(in, out, steps); }
KERNEL smooth_unrolled(const float* in, float* out, int steps) { smooth<16>(in, out, steps); }

KERNEL work_when_chosen(float* out, int shift, int steps) {
  float x = threadIdx.x, y = x + 1;
  if ((thread_id() >> shift) % 4 == 0) {  // one_lane_in_four
#pragma unroll 16
    for (int step = 0; step < steps; ++step) x = x * 0.5f + 1, y = y * 0.5f + 2;
  }
  out[thread_id()] = x + y;
}

KERNEL maximum_by_barriers(const float* a, const float* b, float* out) {
  __shared__ float parts[512];
  parts[threadIdx.x] = fabsf(a[thread_id()] - b[thread_id()]);
  __syncthreads();
  for (int gap = blockDim.x / 2; gap > 0; gap >>= 1) {
    if (threadIdx.x < gap) parts[threadIdx.x] = fmaxf(parts[threadIdx.x], parts[threadIdx.x + gap]);
    __syncthreads();  // tree_maximum
  }
  if (threadIdx.x == 0) out[blockIdx.x] = parts[0];
}

__device__ inline float warp_maximum(float value) {
  for (int gap = 16; gap > 0; gap >>= 1) value = fmaxf(value, __shfl_xor_sync(~0u, value, gap));
  return value;
}

KERNEL maximum_by_shuffles(const float* a, const float* b, float* out) {
  __shared__ float parts[16];
  const float own = warp_maximum(fabsf(a[thread_id()] - b[thread_id()]));
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const float all = warp_maximum(parts[threadIdx.x % 16]);
  if (threadIdx.x == 0) out[blockIdx.x] = all;
}

template <class Literal>
__device__ void newton(const float* in, float* out) {
  const float a = in[thread_id()] + 0.5f;
  float x = 1;
  for (int step = 0; step < 24; ++step) x = x * (Literal(1.5) - Literal(0.4) * (a * x * x));  // double_newton
  out[thread_id()] = x;
}
KERNEL newton_double(const float* in, float* out) { newton<double>(in, out); }
KERNEL newton_float(const float* in, float* out) { newton<float>(in, out); }

KERNEL rotate(const float* in, float* out, int steps) {
  float x = in[thread_id()];
  for (int step = 0; step < steps; ++step) x = cosf(x) + 0.5f * sinf(2 * x);  // exact_rotation
  out[thread_id()] = x;
}

KERNEL energy_by_threads(const double* in, double* total) {
  atomicAdd(total, in[thread_id()] * in[thread_id()]);  // double_total
}

KERNEL energy_by_warps(const double* in, double* total) {
  double sum = in[thread_id()] * in[thread_id()];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

KERNEL five_points(const float* in, float* out, int n) {
  const unsigned i = thread_id() + n;
  out[i] = in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n];
}

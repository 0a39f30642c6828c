// The kernels of docs/tutorial.md. Each transposes an n x n matrix, where n is a multiple of 32.
constexpr int kTile = 32;

// One element a thread, in blocks of 32 x 32.
__global__ void transpose_direct(float* out, const float* in, int n) {
  const int column = blockIdx.x * kTile + threadIdx.x;
  const int row = blockIdx.y * kTile + threadIdx.y;
  out[column * n + row] = in[row * n + column];
}

// Through a tile in shared memory, in blocks of 32 x kRows.
template <int kPadding, int kRows>
__global__ void transpose_tiled(float* out, const float* in, int n) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int left = blockIdx.x * kTile;
  const int top = blockIdx.y * kTile;
#pragma unroll
  for (int step = 0; step < kTile; step += kRows) {
    const int row = threadIdx.y + step;
    tile[row][threadIdx.x] = in[(top + row) * n + left + threadIdx.x];
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < kTile; step += kRows) {
    const int row = threadIdx.y + step;
    out[(left + row) * n + top + threadIdx.x] = tile[threadIdx.x][row];
  }
}

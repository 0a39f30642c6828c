// Padding a tile by one column is the usual cure for bank conflicts. Set kPadding to 1 and run the gate: on sm_86
// those 512 bytes cost one of three resident blocks.
constexpr int kTile = 64;
constexpr int kPadding = 0;

// One block for each tile of a square matrix whose side is a multiple of the tile's.
__global__ void transpose(const double* in, double* out, int side) {
  __shared__ double tile[kTile][kTile + kPadding];
  const size_t left = blockIdx.x * kTile;
  const size_t top = blockIdx.y * kTile;
  for (int at = threadIdx.x; at < kTile * kTile; at += blockDim.x) {
    tile[at / kTile][at % kTile] = in[(top + at / kTile) * side + left + at % kTile];
  }
  __syncthreads();
  for (int at = threadIdx.x; at < kTile * kTile; at += blockDim.x) {
    out[(left + at / kTile) * side + top + at % kTile] = tile[at % kTile][at / kTile];
  }
}

// Copies through tensor maps. A CUtensorMap is 128 opaque bytes, so no header is needed.
struct alignas(64) Map {
  char bytes[128];
};

// Each block moves a box of 16 x 16 integers from `in`, which holds iota, to `out`. It counts in `wrong` those that are
// not where a swizzle of that many bytes puts them in shared memory.
extern "C" __global__ void move_boxes(const __grid_constant__ Map in, const __grid_constant__ Map out, int* wrong,
                                      int rows, int columns, int swizzle) {
  __shared__ alignas(1024) int tile[256];
  __shared__ alignas(8) unsigned long long arrival;
  const unsigned box = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrival);
  const int left = blockIdx.x * 16, top = blockIdx.y * 16;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 1024;" ::"r"(barrier) : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            box),
        "l"(&in), "r"(left), "r"(top), "r"(barrier)
        : "memory");
  }
  __syncthreads();
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra again; }" ::"r"(barrier)
      : "memory");

  const int row = top + threadIdx.x / 16, column = left + threadIdx.x % 16;
  const int place = swizzle == 0 ? threadIdx.x : threadIdx.x ^ (threadIdx.x / 32 % (swizzle / 16) * 4);
  if (tile[place] != (row < rows && column < columns ? row * columns + column : 0)) atomicAdd(wrong, 1);

  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&out), "r"(left),
                 "r"(top), "r"(box)
                 : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

// Each group of four warps multiplies all-ones matrices of 64 x 128 x 16 from shared memory, with BATCH products in
// flight at a time. Needs sm_90a.
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)

// Core matrices of 8 x 8 elements lie 128 bytes apart in depth and 256 in width; the fields count in 16 bytes.
__device__ u64 matrix_descriptor(const void* matrix) {
  return __cvta_generic_to_shared(matrix) / 16 | (128ULL / 16) << 16 | (256ULL / 16) << 32;
}

extern "C" __global__ void probe(u64* verified, u64* cycles, unsigned steps) {
  constexpr unsigned left_words = 64 * 16 / 2;
  constexpr unsigned words = left_words + 128 * 16 / 2;
  __shared__ __align__(128) unsigned matrices[words];
  for (unsigned index = threadIdx.x; index < words; index += blockDim.x) matrices[index] = 0x3c003c00u;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();

  const u64 left = matrix_descriptor(matrices);
  const u64 right = matrix_descriptor(matrices + left_words);
  float d[64] = {};
  const long long start = clock64();
#pragma unroll 1
  for (unsigned done = 0; done < steps; done += BATCH) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int product = 0; product < BATCH; ++product) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
          "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
          "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
          "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
          "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
          "}, %64, %65, 1, 1, 1, 0, 0;"
          : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
          : "l"(left), "l"(right));
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)::"memory");
  }
  if (thread_index() == 0) *cycles = clock64() - start;
  bool correct = true;
#pragma unroll
  for (const float value : d) correct &= value == 16.0f * steps;
  report(verified, correct);
}

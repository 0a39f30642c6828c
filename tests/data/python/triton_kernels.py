import triton
import triton.language as tl


@triton.jit
def scale(x, y, factor, n, stride, block: tl.constexpr, HALVES: tl.constexpr = False):
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(y + at, tl.load(x + at * stride, at < n) * (factor / 2 if HALVES else factor), at < n)


tuned_scale = triton.autotune([triton.Config({"block": 256}), triton.Config({"block": 1024}, num_warps=2)], ["n"])(
    triton.heuristics({"HALVES": lambda named: named["block"] > 256})(scale))


@triton.jit
def gather(table, indices, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(table + tl.load(indices + at)))


@triton.jit
def copy_tiles(pair):
    row, column = tl.program_id(1) * 64, tl.program_id(0) * 64
    pair[1].store([row, column], pair[0].load([row, column]))


@triton.jit
def product(a, b, c, N, K, k_stride, n_stride, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
            PRECISION: tl.constexpr):
    rows, columns = tl.program_id(1) * BM + tl.arange(0, BM), tl.program_id(0) * BN + tl.arange(0, BN)
    sums = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        sums = tl.dot(tl.load(a + rows[:, None] * K + k[None, :]),
                      tl.load(b + k[:, None] * k_stride + columns[None, :] * n_stride), sums, input_precision=PRECISION)
    tl.store(c + rows[:, None] * N + columns[None, :], sums.to(tl.bfloat16))

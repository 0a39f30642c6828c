"""Makes the entries of Triton's cache that lie beside this file, and their launch file. usage: kernels.py FOLDER"""

import json
import pathlib
import shutil
import sys
from typing import Any

import torch
import triton
import triton.language as tl


@triton.jit
def add(a, b, out, size, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(a + at, mask=at < size) + tl.load(b + at, mask=at < size), mask=at < size)


@triton.jit
def softmax(source, out, COLUMNS: tl.constexpr):
    at = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    row = tl.load(source + at)
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + at, weights / tl.sum(weights, axis=0))


@triton.jit
def column(source, out, stride, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(source + at * stride)
    tl.store(out + at, values)


@triton.jit
def matmul(a, b, c, size, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    across = size // BN
    rows = tl.program_id(0) // across * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(0) % across * BN + tl.arange(0, BN)[None, :]
    inner = tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, size, BK):
        left = tl.load(a + rows * size + k + inner[None, :])
        total = tl.dot(left, tl.load(b + (k + inner[:, None]) * size + columns), total)
    tl.store(c + rows * size + columns, total.to(tl.bfloat16))


def save(folder: pathlib.Path, name: str, kernel: Any, grid: int, *arguments: Any, **options: int) -> dict[str, Any]:
    """A buffer is given as its type and its number of elements."""
    types = {"float": torch.float32, "bfloat16": torch.bfloat16}
    values = [types[each[0]] if isinstance(each, tuple) else each for each in arguments]
    compiled = kernel.warmup(*values, grid=(grid,), ptx_version=85, **options)  # CUDA 12.6 reads no later one.
    for path in compiled.metadata_group.values():
        if (suffix := pathlib.Path(path).suffix) in (".ptx", ".cubin", ".json"):
            shutil.copy(path, folder / (name + suffix))
    texts = [f"{each[0]}[{each[1]}]:random" if isinstance(each, tuple) else f"int={each}" for each in arguments]
    return {"name": name, "source": name + ".ptx", "grid": grid, "args": texts}


def main(folder: pathlib.Path) -> None:
    long, square = ("float", 1 << 26), ("bfloat16", 1 << 24)
    launches = [save(folder, "add", add, 1 << 16, long, long, long, 1 << 26, BLOCK=1024),
                save(folder, "softmax", softmax, 1 << 14, long, long, COLUMNS=4096),
                save(folder, "column", column, 1 << 13, long, ("float", 1 << 23), 8, BLOCK=1024)]
    for m, n, k, stages, warps in ((128, 256, 64, 3, 8), (128, 128, 32, 4, 4), (64, 64, 32, 2, 4), (32, 32, 32, 2, 2)):
        launches.append(save(folder, f"matmul_{m}x{n}", matmul, 4096 // m * (4096 // n), square, square, square, 4096,
                             BM=m, BN=n, BK=k, num_stages=stages, num_warps=warps))
    (folder / "launches.json").write_text("[\n" + ",\n".join("  " + json.dumps(each) for each in launches) + "\n]\n")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))

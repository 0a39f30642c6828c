#!/usr/bin/env python3
"""Repeats 30 PyTorch operations and the example kernels, and prints what each gave, for prove_in_place.py."""
import hashlib
import json
import pathlib
from typing import Callable

import cupy
import torch
from torch.nn import functional

REPEATS = 60
MEBI = 1 << 20


def operations() -> dict[str, Callable[[], torch.Tensor]]:
    torch.manual_seed(0)
    square = torch.randn(4096, 4096, device="cuda")
    half = square.bfloat16()
    rows = torch.randn(32768, 768, device="cuda")
    flat = square.flatten()
    images = torch.randn(64, 64, 56, 56, device="cuda")
    filters = torch.randn(64, 64, 3, 3, device="cuda")
    heads = torch.randn(8, 16, 1024, 64, device="cuda", dtype=torch.bfloat16)
    small = torch.randn(8192, 32, 32, device="cuda")
    order = torch.randint(flat.numel(), (4 * MEBI,), device="cuda")
    tokens = torch.randint(len(rows), (32768,), device="cuda")
    return {
        "add": lambda: square + square,
        "broadcast": lambda: rows * rows[0],
        "cast": square.half,
        "gelu": lambda: functional.gelu(half),
        "sine_fp64": lambda: flat[:4 * MEBI].double().sin(),
        "where": lambda: torch.where(square > 0, square, 0.5),
        "transpose": lambda: square.t().contiguous(),
        "concatenate": lambda: torch.cat([rows, rows], 1),
        "sum_rows": lambda: rows.sum(1),
        "sum_columns": lambda: rows.sum(0),
        "argmax": lambda: rows.argmax(1),
        "softmax": lambda: rows.softmax(1),
        "layer_norm": lambda: functional.layer_norm(rows, [768]),
        "group_norm": lambda: functional.group_norm(images, 32),
        "cross_entropy": lambda: functional.cross_entropy(rows, tokens % 768, reduction="none"),
        "scan": lambda: order.cumsum(0),
        "sort": lambda: flat[:4 * MEBI].sort().values,
        "top_k": lambda: rows[:4096].topk(8).values,
        "gather": lambda: flat[order],
        "embedding": lambda: functional.embedding(tokens, rows),
        "index_add": lambda: torch.zeros_like(rows).index_add_(0, tokens, rows),
        "product_bf16": lambda: half @ half,
        "product_fp32": lambda: rows @ square[:768, :768],
        "batched_product": lambda: small @ small,
        "matrix_vector": lambda: square @ square[0],
        "convolution": lambda: functional.conv2d(images, filters, padding=1),
        "max_pool": lambda: functional.max_pool2d(images, 3),
        "upsample": lambda: functional.interpolate(images[:16], scale_factor=2, mode="bilinear"),
        "attention": lambda: functional.scaled_dot_product_attention(heads, heads, heads),
        "fft": lambda: torch.fft.rfft(square),
    }


def outcome_of(operation: Callable[[], torch.Tensor]) -> dict[str, object]:
    """The first output's digest, and how many later ones differ from it in any bit."""
    def bits() -> torch.Tensor:
        return operation().contiguous().view(torch.uint8)

    first = bits()
    differing = sum(not torch.equal(first, bits()) for _ in range(REPEATS))
    return {"digest": hashlib.sha256(first.cpu().numpy()).hexdigest(), "differing": differing}


def launch_examples() -> None:
    """As examples/launches.json describes them."""
    names = ["copy<float>", "copy<float4>", "polynomial"]
    source = pathlib.Path(__file__).parents[1].joinpath("examples/kernels.cu").read_text()
    module = cupy.RawModule(code=source, name_expressions=names)
    values, target = cupy.random.rand(64 * MEBI, dtype="float32"), cupy.zeros(64 * MEBI, "float32")
    launches = [(256, (values, target)), (64, (values, target)), (16, (target, cupy.float32(0.5), cupy.int32(512)))]
    for name, (kibi_blocks, arguments) in zip(names, launches):
        for _ in range(REPEATS):
            module.get_function(name)((1024 * kibi_blocks,), (256,), arguments)
    cupy.cuda.runtime.deviceSynchronize()


if __name__ == "__main__":
    print(json.dumps({name: outcome_of(operation) for name, operation in operations().items()}))
    launch_examples()

"""Trains a small transformer for some steps: a real program to profile. Prints its times to standard error."""
import argparse
import contextlib
import os
import pathlib
import sys
import time
from collections.abc import Callable

import torch

WIDTH, HEADS, LAYERS, TOKENS = 1024, 16, 6, 512


def activation_in(source: pathlib.Path) -> Callable[[torch.Tensor], torch.Tensor]:
    import cupy

    kernel = cupy.RawKernel(source.read_text(), "activate")

    def activate(values: torch.Tensor) -> torch.Tensor:
        out = torch.empty_like(values)
        kernel((-(-values.numel() // 256),), (256,), (values.data_ptr(), out.data_ptr(), cupy.int32(values.numel())))
        return out
    return activate


def train(steps: int, batch: int, prepare: Callable[[torch.Tensor], torch.Tensor]) -> None:
    torch.manual_seed(0)
    block = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, batch_first=True, device="cuda")
    network = torch.nn.TransformerEncoder(block, LAYERS, enable_nested_tensor=False)
    optimizer = torch.optim.AdamW(network.parameters(), lr=1e-4)
    inputs, wanted = (torch.randn(batch, TOKENS, WIDTH, device="cuda") for _ in range(2))
    torch.cuda.synchronize()
    began = halfway = time.perf_counter()
    for step in range(steps):
        if step == steps // 2:
            torch.cuda.synchronize()
            halfway = time.perf_counter()
        optimizer.zero_grad()
        with torch.autocast("cuda", dtype=torch.bfloat16):
            error = torch.nn.functional.mse_loss(network(prepare(inputs)), wanted)
        error.backward()
        optimizer.step()
    torch.cuda.synchronize()
    ended = time.perf_counter()
    print(f"loop {ended - began:.3f} s, a late step {1e3 * (ended - halfway) / (steps - steps // 2):.3f} ms",
          file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--batch", type=int, default=16, help="with 1, the host is the limit")
    parser.add_argument("--trace", help="record it with PyTorch's profiler into this file; - keeps nothing")
    parser.add_argument("--stacks", action="store_true", help="with operators, shapes and stacks in the trace")
    parser.add_argument("--kernel", type=pathlib.Path, help="pass each batch through this file's kernel `activate`")
    options = parser.parse_args()
    activities = None if options.stacks else [torch.profiler.ProfilerActivity.CUDA]
    profiler = torch.profiler.profile(activities=activities, with_stack=options.stacks, record_shapes=options.stacks)
    with profiler if options.trace else contextlib.nullcontext():
        train(options.steps, options.batch, activation_in(options.kernel) if options.kernel else lambda values: values)
        if options.trace == "-":
            os._exit(0)  # Ending the profiler takes minutes after a long loop.
    if options.trace:
        profiler.export_chrome_trace(options.trace)


if __name__ == "__main__":
    main()

"""Trains a small transformer for some steps: a real program to profile. Prints the loop's time to standard error."""
import argparse
import contextlib
import sys
import time

import torch

WIDTH, HEADS, LAYERS, BATCH, TOKENS = 1024, 16, 6, 16, 512


def train(steps: int) -> float:
    torch.manual_seed(0)
    block = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, batch_first=True, device="cuda")
    network = torch.nn.TransformerEncoder(block, LAYERS, enable_nested_tensor=False)
    optimizer = torch.optim.AdamW(network.parameters(), lr=1e-4)
    inputs, wanted = (torch.randn(BATCH, TOKENS, WIDTH, device="cuda") for _ in range(2))
    torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(steps):
        optimizer.zero_grad()
        with torch.autocast("cuda", dtype=torch.bfloat16):
            error = torch.nn.functional.mse_loss(network(inputs), wanted)
        error.backward()
        optimizer.step()
    torch.cuda.synchronize()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--trace", help="record it with PyTorch's profiler into this file")
    options = parser.parse_args()
    activities = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities) if options.trace else contextlib.nullcontext() as profiler:
        seconds = train(options.steps)
    if profiler:
        profiler.export_chrome_trace(options.trace)
    print(f"loop {seconds:.3f} s", file=sys.stderr)


if __name__ == "__main__":
    main()

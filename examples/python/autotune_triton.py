"""Measures a Triton kernel with larger and larger tiles, and stops once the headroom leaves little to gain."""
import torch
import triton
import triton.language as tl

import warpbound

WORTH_GOING_ON = 1.1


@triton.jit  # type: ignore[misc]
def scale(source: tl.tensor, target: tl.tensor, TILE: tl.constexpr) -> None:
    index = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(target + index, 2 * tl.load(source + index))


x = torch.randn(1 << 26, device="cuda")
y = torch.empty_like(x)
for tile in (128, 256, 512, 1024, 2048, 4096):
    (kernel,) = warpbound.analyze(lambda: scale[(len(x) // tile,)](x, y, TILE=tile)).kernels
    print(f"tile {tile}: {kernel.time_us:.0f} us, {kernel.bottleneck.limiter}, headroom {kernel.headroom}")
    if kernel.headroom and kernel.headroom < WORTH_GOING_ON:
        print("Stopping.")
        break

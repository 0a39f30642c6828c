"""Measures a Triton kernel with larger and larger tiles, and stops once it is near its floor."""
import torch
import triton
import triton.language as tl

import warpbound


@triton.jit  # type: ignore[misc]
def scale(source: tl.tensor, target: tl.tensor, TILE: tl.constexpr) -> None:
    index = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(target + index, 2 * tl.load(source + index))


x = torch.randn(1 << 26, device="cuda")
y = torch.empty_like(x)
for tile in (128, 256, 512, 1024, 2048, 4096):
    (kernel,) = warpbound.analyze(lambda: scale[(len(x) // tile,)](x, y, TILE=tile)).kernels
    print(f"tile {tile}: {kernel.time_us:.0f} us, {kernel.bottleneck.limiter}, floor {kernel.floor_us} us")
    if kernel.stop:
        print("Stopping.")
        break

"""Tries wider and wider loads, and stops as soon as the kernel is near its floor."""
import pathlib

import warpbound

SOURCE = pathlib.Path(__file__).parent.parent / "kernels.cu"
FLOATS = 1 << 26

for block in (256, 512, 1024):
    for element, floats in (("float", 1), ("float4", 4)):
        buffer = f"float[{FLOATS}]"
        (kernel,) = warpbound.simulate(SOURCE, kernel=f"copy<{element}>", grid=FLOATS // floats // block, block=block,
                                       args=[buffer + ":random", buffer], device="h100").kernels
        print(f"{element} x {block} threads: {kernel.predicted_time_us:.0f} us, floor {kernel.floor_us:.0f} us")
        if kernel.stop:
            print(f"Stopping: it is bound by {kernel.bottleneck.limiter}.")
            raise SystemExit

"""Times a warm `warpbound.analyze` of a 100 us kernel, beside Triton's `do_bench` and the same script under ncu.

usage: python_call.py [--calls N]. Needs a GPU, the package, PyTorch, Triton and ncu.
"""
import argparse
import os
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "tests/data"))


def seconds_of(work: Callable[[], object], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    return statistics.median(seconds_of(work, repeats))


def script_seconds(launcher: list[str]) -> float:
    words = [*launcher, sys.executable, __file__, "--launch-only"]
    return median_seconds(lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL))


def resident_mib() -> float:
    return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20)
    parser.add_argument("--launch-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    import python_kernels
    import torch

    kernel = python_kernels.double
    kernel()
    kernel()
    torch.cuda.synchronize()
    if options.launch_only:
        return
    import triton.testing

    import warpbound

    rows = {"first analyze": seconds_of(lambda: warpbound.analyze(kernel), 1)[0]}
    warm = seconds_of(lambda: warpbound.analyze(kernel), 10)
    before_mib = resident_mib()
    warm += seconds_of(lambda: warpbound.analyze(kernel), options.calls)
    seconds_of(lambda: warpbound.analyze(kernel, timing_only=True), 20 * options.calls)
    grown_mib = resident_mib() - before_mib
    rows["analyze"] = statistics.median(warm)
    rows["analyze, timing_only"] = median_seconds(lambda: warpbound.analyze(kernel, timing_only=True))
    rows["analyze, prove"] = median_seconds(lambda: warpbound.analyze(kernel, prove=True))
    rows["analyze, lines"] = median_seconds(lambda: warpbound.analyze(kernel, lines=True))
    rows["do_bench"] = median_seconds(lambda: triton.testing.do_bench(kernel), 5)
    rows["the script alone"] = script_seconds([])
    for sections in ("basic", "full"):
        rows[f"the script under ncu --set {sections}"] = script_seconds(
            ["ncu", "--clock-control", "none", "--set", sections, "-k", "triton_double", "-s", "1", "-c", "1"])

    print(torch.cuda.get_device_name())
    for name, seconds in rows.items():
        print(f"{name:36} {seconds:7.3f} s {seconds / rows['analyze']:6.2f}x")
    print(f"slowest of {len(warm)} warm calls: {max(warm):.3f} s")
    print(f"{options.calls} of them and {20 * options.calls} with timing_only grew memory by {grown_mib:.1f} MiB")
    print(f"kernel, us: warm {warpbound.analyze(kernel).kernels[0].time_us},",
          f"cold {warpbound.analyze(kernel, cache='cold').kernels[0].time_us};",
          f"do_bench {1000 * triton.testing.do_bench(kernel, return_mode='median'):.1f}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Runs training_loop.py plain, under warpbound, under Nsight Compute and under PyTorch's profiler. Needs a GPU."""
import argparse
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time

LOOP = [sys.executable, str(pathlib.Path(__file__).with_name("training_loop.py"))]


def seconds_of(prefix: list[str]) -> tuple[float, float]:
    """The whole command's time, and the loop's."""
    start = time.perf_counter()
    result = subprocess.run(prefix + LOOP, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    loop = re.search(r"loop ([\d.]+) s", result.stdout)
    if result.returncode != 0 or not loop:
        sys.exit(result.stdout[-3000:])
    return time.perf_counter() - start, float(loop.group(1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--repeats", type=int, default=3, help="for all but Nsight Compute, which runs once")
    parser.add_argument("--report", help="keep warpbound's report here")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        report = options.report or f"{folder}/report.json"
        ways = {"plain": [],
                "warpbound --timing-only": [options.program, "profile", "--timing-only", "--"],
                "warpbound --sample-only": [options.program, "profile", "--sample-only", "--"],
                "warpbound": [options.program, "profile", "-o", report, "--"]}
        # Also warms the caches.
        subprocess.run([*LOOP, "--trace", f"{folder}/trace.json"], capture_output=True, check=True)
        rounds = [{name: seconds_of(prefix) for name, prefix in ways.items()} for _ in range(options.repeats)]
        times = {name: [statistics.median(run[name][part] for run in rounds) for part in (0, 1)] for name in ways}
        times["ncu"] = list(seconds_of(["ncu", "--filter-mode", "per-launch-config",
                            "-c", "1", "--clock-control", "none"]))
        profiled = json.loads(pathlib.Path(report).read_text())
        events = json.loads(pathlib.Path(folder, "trace.json").read_text())["traceEvents"]

    for name, (whole, loop) in times.items():
        print(f"{name:24} whole {whole:6.2f} s ({whole - times['plain'][0]:+6.2f})   "
              f"loop {loop:6.2f} s ({loop / times['plain'][1] - 1:+.1%})")
    added = {name: whole - times["plain"][0] for name, (whole, _) in times.items()}
    for name in ("warpbound", "warpbound --sample-only"):
        print(f"{name} adds {added[name] / added['ncu']:.1%} of what ncu adds")
    ours = profiled["runs"][0]["program"]
    on_tensor = [kernel["bottleneck"]["verdict"] for kernel in profiled["kernels"]
                 if kernel["counters"].get("tensor_busy", 0) > 0.75]
    print(f"verdicts from counters for {ours['counted_share']:.1%} of the GPU time; {on_tensor.count('latency')} of "
          f"the {len(on_tensor)} rows above 75% of the tensor pipe are called latency-bound")
    theirs = [event["dur"] for event in events if event.get("cat") == "kernel"]
    print(f"launches: {ours['launch_count']} against PyTorch's {len(theirs)}; "
          f"kernel time: {ours['kernel_time_us'] / sum(theirs) - 1:+.1%}")


if __name__ == "__main__":
    main()

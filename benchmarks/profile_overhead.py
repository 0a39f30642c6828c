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
from typing import Any, NamedTuple

LOOP = [sys.executable, str(pathlib.Path(__file__).with_name("training_loop.py"))]
NCU = ["ncu", "--filter-mode", "per-launch-config", "-c", "1", "--clock-control", "none"]
MODES = ["", "--timing-only", "--sample-only", "--count", "--replay", "--prove", "--lines",
         "--metric lts__t_sectors.sum"]


class Times(NamedTuple):
    whole_s: float
    loop_s: float
    step_ms: float


def timed(words: list[str]) -> Times:
    start = time.perf_counter()
    result = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    printed = re.search(r"loop ([\d.]+) s, a late step ([\d.]+) ms", result.stdout)
    if result.returncode != 0 or not printed:
        sys.exit(result.stdout[-3000:])
    return Times(time.perf_counter() - start, float(printed[1]), float(printed[2]))


def medians(ways: dict[str, list[str]], repeats: int) -> dict[str, Times]:
    rounds = [{name: timed(words) for name, words in ways.items()} for _ in range(repeats)]
    return {name: Times(*(statistics.median(each[name][part] for each in rounds) for part in range(3)))
            for name in ways}


def program_in(report: pathlib.Path) -> Any:
    return json.loads(report.read_text())["runs"][0]["program"]


def show(times: dict[str, Times], report: pathlib.Path) -> None:
    plain = times["plain"]
    for name, each in times.items():
        print(f"  {name:12} whole {each.whole_s:6.2f} s ({each.whole_s - plain.whole_s:+6.2f})   "
              f"loop {each.loop_s:6.2f} s ({each.loop_s / plain.loop_s - 1:+.1%})", flush=True)
    ours = program_in(report)
    print(f"  the report says that it added {(ours['overhead']['added_us'] + ours['overhead']['exit_us']) / 1e6:.2f} s,"
          f" and has verdicts for {ours['counted_share']:.1%} of a step")


def usual_run(profile: list[str], report: pathlib.Path, repeats: int) -> None:
    trace = report.with_name("trace.json")
    times = medians({"plain": LOOP, "warpbound": [*profile, *LOOP]}, repeats)
    times |= medians({"PyTorch": [*LOOP, "--stacks", "--trace", str(trace)], "ncu": [*NCU, *LOOP]}, 1)
    print("50 steps")
    show(times, report)
    added = {name: each.whole_s - times["plain"].whole_s for name, each in times.items()}
    print(f"  warpbound adds {added['warpbound'] / added['ncu']:.1%} of what ncu adds")
    theirs = [event["dur"] for event in json.loads(trace.read_text())["traceEvents"] if event.get("cat") == "kernel"]
    ours = program_in(report)
    print(f"  launches: {ours['launch_count']} against PyTorch's {len(theirs)}; "
          f"kernel time: {ours['kernel_time_us'] / sum(theirs) - 1:+.1%}", flush=True)


def long_run(profile: list[str], report: pathlib.Path, repeats: int) -> None:
    loop = [*LOOP, "--steps", "500"]
    times = medians({"plain": loop, "warpbound": [*profile, *loop]}, repeats)
    times |= medians({"PyTorch": [*loop, "--stacks", "--trace", "-"]}, 1)
    print("500 steps; PyTorch's profiler is stopped before it writes its trace")
    show(times, report)


def idle_shares(profile: list[str], report: pathlib.Path, repeats: int) -> None:
    """A plain run has no kernel times, so its idle share is taken with those of the report."""
    loop = [*LOOP, "--steps", "100", "--batch", "4"]
    plain_ms = [timed(loop).step_ms for _ in range(repeats)]
    print("a step that the host limits:", *(f"{each:.2f}" for each in plain_ms), "ms")
    for mode in MODES:
        timed([*profile[:-1], *mode.split(), "--", *loop])
        step = program_in(report)["step"]
        busy_ms = (step["time_us"] - step["idle_time_us"]) / 1e3
        print(f"  {mode[:14]:14} {step['time_us'] / 1e3:6.2f} ms {step['basis']:9} idle "
              f"{step['idle_time_us'] / step['time_us']:.1%} for {1 - busy_ms / statistics.median(plain_ms):.1%}",
              flush=True)


def main() -> None:
    parts = {"usual": usual_run, "long": long_run, "idle": idle_shares}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--only", choices=list(parts), nargs="+", default=list(parts))
    parser.add_argument("--repeats", type=int, default=3, help="for all but the other profilers, which run once")
    options = parser.parse_args()
    timed([*LOOP, "--steps", "2"])  # This warms the caches.
    with tempfile.TemporaryDirectory() as folder:
        report = pathlib.Path(folder, "report.json")
        for part in options.only:
            parts[part]([options.program, "profile", "-o", str(report), "--"], report, options.repeats)


if __name__ == "__main__":
    main()

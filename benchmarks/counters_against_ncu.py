#!/usr/bin/env python3
"""Counts the same launches with warpbound and with Nsight Compute, both from an empty L2. Needs a GPU."""
import argparse
import json
import subprocess
import tempfile
from typing import Any

METRICS = {
    "dram_bytes_read": "dram__bytes_read.sum",
    "dram_bytes_written": "dram__bytes_write.sum",
    "l2_bytes_read": "l1tex__m_xbar2l1tex_read_bytes.sum",
    "instructions": "sm__inst_executed.sum",
}
# Traffic below this share of a launch's largest is left-over write-backs, which differ from one launch to the next.
NEGLIGIBLE = 0.1


def analyze(program: str, *words: str) -> Any:
    output = subprocess.run([program, "analyze", *words, "--format", "json"], stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output)["kernels"][0]


def count_with_ncu(program: str, launches: str, name: str, symbol: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ncu", "--clock-control", "none", "--cache-control", "all", "--target-processes", "all",
                        "--kernel-name", symbol, "--launch-skip", "2", "--launch-count", "1",
                        "--section", "LaunchStats", "--metrics", ",".join(METRICS.values()),
                        "--export", f"{folder}/launch",
                        program, "analyze", launches, "--only", name, "--no-counters", "--timeout", "60"],
                       stdout=subprocess.DEVNULL, check=True)
        return analyze(program, f"{folder}/launch.ncu-rep")["counters"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("launches", help="a launch file")
    parser.add_argument("names", nargs="+", help="the launches to compare")
    options = parser.parse_args()

    for name in options.names:
        kernel = analyze(options.program, options.launches, "--only", name, "--cache", "cold")
        ours = kernel["counters"]
        theirs = count_with_ncu(options.program, options.launches, name, kernel["demangled"].split("(")[0])
        most_bytes = max(theirs[counter] for counter in METRICS if "bytes" in counter)
        for counter in METRICS:
            if counter == "instructions" or theirs[counter] > NEGLIGIBLE * most_bytes:
                print(f"{name:20} {counter:20} {ours[counter]:16,.0f} {theirs[counter]:16,.0f} "
                      f"{ours[counter] / theirs[counter] - 1:+.2%}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Profiles a command, and sets its top kernels' verdicts beside Nsight Compute's shares of peak. Needs a GPU."""
import argparse
import csv
import json
import pathlib
import re
import subprocess
import tempfile
from typing import Any

METRICS = {"DRAM": "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed",
           "tensor": "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed"}
TOP = 6


def counted_by_ncu(command: list[str], kernels: list[dict[str, Any]], folder: str) -> list[dict[str, str]]:
    pattern = "|".join({re.escape(kernel["name"]) for kernel in kernels})
    subprocess.run(["ncu", "--clock-control", "none", "--cache-control", "none", "--filter-mode", "per-launch-config",
                    "-c", "6", "--kernel-name-base", "mangled", "-k", f"regex:{pattern}", "--csv", "--page", "raw",
                    "--print-units", "base", "--print-kernel-base", "mangled", "--log-file", f"{folder}/ncu.csv",
                    "--metrics", ",".join([*METRICS.values(), "gpu__time_duration.sum"]), *command],
                   stdout=subprocess.DEVNULL, check=True)
    lines = pathlib.Path(folder, "ncu.csv").read_text().splitlines()
    return list(csv.DictReader(line for line in lines if line.startswith('"')))


def peers_view(kernel: dict[str, Any], launches: list[dict[str, str]]) -> str:
    """Of the kernel's launch that is nearest in time, since one configuration may do different work."""
    def microseconds(launch: dict[str, str]) -> float:
        return float(launch["gpu__time_duration.sum"].replace(",", "")) / 1000

    namesakes = [launch for launch in launches if launch["Kernel Name"] == kernel["name"]]
    if not namesakes:
        return "not counted"
    nearest = min(namesakes, key=lambda launch: abs(microseconds(launch) - float(kernel["time_us"])))
    shares = "".join(f", {unit} {float(nearest[metric]):.0f}%" for unit, metric in METRICS.items())
    return f"{microseconds(nearest):.0f} us{shares}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", help="keep warpbound's report here")
    parser.add_argument("program")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = options.report or f"{folder}/report.json"
        subprocess.run([options.program, "profile", "-o", path, *options.command], capture_output=True, check=True)
        report = json.loads(pathlib.Path(path).read_text())
        launches = counted_by_ncu(options.command, report["kernels"][:TOP], folder)

    program = report["runs"][0]["program"]
    print(f"unknown: {program['time_shares']['unknown']:.2%} of the kernel time")
    for kernel in report["kernels"][:TOP]:
        counters, bottleneck = kernel["counters"], kernel["bottleneck"]
        print(f"{kernel['timing']['total_us'] / program['kernel_time_us']:4.0%} {kernel['demangled'][:40]:40} "
              f"{bottleneck['limiter']} ({bottleneck['confidence']}): {kernel['time_us']:.0f} us, "
              f"DRAM {counters.get('dram_busy', float('nan')):.0%}, "
              f"tensor {counters.get('tensor_busy', float('nan')):.0%}; ncu: {peers_view(kernel, launches)}")


if __name__ == "__main__":
    main()

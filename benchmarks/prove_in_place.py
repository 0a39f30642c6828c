#!/usr/bin/env python3
"""Runs torch_operations.py plain and under `profile --prove`, beside `analyze --prove`. Needs a GPU and CuPy."""
import argparse
import json
import pathlib
import subprocess
import sys
import tempfile
import time
from typing import Any

HERE = pathlib.Path(__file__).parent
OPERATIONS = [sys.executable, str(HERE / "torch_operations.py")]


def timed_json(command: list[str]) -> tuple[Any, float]:
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.JSONDecoder().raw_decode(output)[0], time.perf_counter() - start


def times_of(kernel: dict[str, Any]) -> dict[tuple[int, int], float]:
    return {(point["blocks_per_sm"], point["sms"]): point["time_us"] for point in kernel["experiments"]}


def compare_experiments(in_place: list[dict[str, Any]], alone: list[dict[str, Any]]) -> None:
    for theirs in alone:
        for ours in in_place:
            if ours["demangled"] != theirs["demangled"]:
                continue
            our_times, their_times = times_of(ours), times_of(theirs)
            errors = [abs(our_times[point] / their_times[point] - 1) for point in our_times if point in their_times]
            print(f"{theirs['name']}: {len(errors)} of {len(their_times)} points, at most {max(errors):.1%} from "
                  f"analyze's; {ours['bottleneck']['verdict']} against {theirs['bottleneck']['verdict']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--report", help="keep warpbound's report here")
    options = parser.parse_args()

    timed_json(OPERATIONS)  # Warms the caches.
    plain, plain_s = timed_json(OPERATIONS)
    with tempfile.TemporaryDirectory() as folder:
        report = options.report or f"{folder}/report.json"
        proved, proved_s = timed_json([options.program, "profile", "--prove", "-o", report, *OPERATIONS])
        kernels = json.loads(pathlib.Path(report).read_text())["kernels"]
    alone, _ = timed_json([options.program, "analyze", str(HERE.parent / "examples/launches.json"), "--prove",
                           "--format", "json"])

    deterministic = [name for name, outcome in plain.items() if outcome["differing"] == 0]
    changed = [name for name in deterministic if proved[name] != plain[name]]
    print(f"{len(deterministic)} of {len(plain)} operations are deterministic; changed by --prove: {changed or 'none'}")
    print(f"plain {plain_s:.1f} s, --prove {proved_s:.1f} s ({proved_s - plain_s:+.1f}); "
          f"{sum(bool(kernel['experiments']) for kernel in kernels)} of {len(kernels)} rows have experiments")
    compare_experiments(kernels, alone["kernels"])


if __name__ == "__main__":
    main()

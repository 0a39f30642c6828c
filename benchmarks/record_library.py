#!/usr/bin/env python3
"""Records the main kernel of each of library_operations.py's operations: its counters and both experiments."""
import argparse
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

Json = dict[str, Any]
OPERATIONS = pathlib.Path(__file__).with_name("library_operations.py")
OBSERVED = ("resources", "launch", "time_us")


def profiled(program: str, table: str, flags: list[str], repeats: int) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        report = pathlib.Path(folder, "report.json")
        subprocess.run([program, "profile", *flags, "--nvtx", "operations", "-o", report, sys.executable, OPERATIONS,
                        table, str(repeats)], stdout=subprocess.DEVNULL, check=True)
        return dict(json.loads(report.read_text()))


def main_kernels(report: Json) -> dict[str, Json]:
    """For each range, the kernel that takes most of its time. Those of cub and the like have a "::"."""
    uses = sorted(((scope["total_us"], scope["name"], kernel) for kernel in report["kernels"]
                   for scope in kernel["scopes"]), key=lambda use: float(use[0]))
    return {name: kernel for _, name, kernel in uses if name != "operations" and "::" not in name}


def analyzed(table: str) -> dict[str, Json]:
    """The same from `warpbound.analyze`, in this process."""
    import library_operations

    import warpbound

    return {name: warpbound.analyze(prepare(), prove=True).kernels[0].to_dict()
            for name, prepare in library_operations.TABLES[table].items()}


def recording_of(counted: dict[str, Json], experiments: dict[str, Json]) -> Json:
    """A report whose kernels are named after their operations, so that it holds nothing of the libraries."""
    kernels = []
    for name, kernel in sorted(counted.items()):
        points = [{key: point[key] for key in ("blocks_per_sm", "sms", "time_us")}
                  for point in experiments[name]["experiments"]]
        counters = {key: float(f"{value:.4g}") for key, value in kernel["counters"].items()}
        kernels.append({"name": name, **{key: kernel[key] for key in OBSERVED}, "timing": {"launch_count": 1},
                        "experiments": points, "counters": counters})
    return {"format": "warpbound-report", "version": 1, "runs": [{"command": "profile"}], "kernels": kernels}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("table", choices=["fitted", "held_out"])
    parser.add_argument("output", type=pathlib.Path)
    parser.add_argument("--in-process", action="store_true", help="measure with the Python package")
    options = parser.parse_args()
    if options.in_process:
        counted = proved = analyzed(options.table)
    else:
        counted = main_kernels(profiled(options.program, options.table, ["--replay"], 5))
        proved = main_kernels(profiled(options.program, options.table, ["--prove", "--timing-only"], 71))
    recording = recording_of(counted, proved)
    options.output.write_text(json.dumps(recording, separators=(",", ":")).replace('{"name"', '\n{"name"') + "\n")


if __name__ == "__main__":
    main()

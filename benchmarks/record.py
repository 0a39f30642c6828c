#!/usr/bin/env python3
"""Records kernels on a GPU, with their counters and both experiments, for fitting and scoring the model.

The source is a launch file, or a table of library_operations.py. A table needs PyTorch and the warpbound package.
"""
import argparse
import json
import pathlib
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]


def trimmed(kernel: Json) -> Json:
    """Only what was measured."""
    parts = {part: {key: value for key, value in kernel[part].items() if value is not None}
             for part in ("resources", "launch")}
    return {"name": kernel["name"], **parts, "time_us": kernel["time_us"], "timing": {"launch_count": 1},
            "buffers": kernel["buffers"],
            "experiments": [{key: point[key] for key in ("blocks_per_sm", "sms", "time_us")}
                            for point in kernel["experiments"]],
            "counters": {key: float(f"{value:.4g}") for key, value in kernel["counters"].items()}}


def write_recording(kernels: Iterable[Json], command: str, path: pathlib.Path) -> None:
    report = {"format": "warpbound-report", "version": 1, "runs": [{"command": command}],
              "kernels": [trimmed(kernel) for kernel in kernels]}
    path.write_text(json.dumps(report, separators=(",", ":")).replace('{"name"', '\n{"name"') + "\n")


def main_kernels(table: str) -> Iterator[Json]:
    """Each takes its operation's name, so that nothing of the libraries is kept."""
    import torch
    from library_operations import TABLES

    import warpbound

    torch.manual_seed(0)
    for name, prepare in TABLES[table].items():
        torch.cuda.empty_cache()
        try:
            yield {**warpbound.analyze(prepare(), prove=True).kernels[0].to_dict(), "name": name}
        except (RuntimeError, warpbound.MachineError) as error:  # A release of PyTorch may lack a kernel.
            print(f"{name} was left out: {error}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a launch file, `fitted` or `held_out`")
    parser.add_argument("output", type=pathlib.Path)
    parser.add_argument("--program", default="warpbound")
    options = parser.parse_args()
    if options.source in ("fitted", "held_out"):
        write_recording(main_kernels(options.source), "profile", options.output)
    else:
        command = [options.program, "analyze", options.source, "--prove", "--format", "json"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        write_recording(report["kernels"], "analyze", options.output)


if __name__ == "__main__":
    main()

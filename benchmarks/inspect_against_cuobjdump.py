#!/usr/bin/env python3
"""Compares inspect with `cuobjdump -res-usage` on the toolkit's libraries: every kernel's figures, time and memory."""
import argparse
import collections
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple, Optional

RESERVED_SHARED_BYTES = 1024
FUNCTION = re.compile(r"^arch = (sm_\w+)$|^ Function (.+):\n +REG:(\d+) STACK:(\w+) SHARED:(\d+) (.*)$", re.MULTILINE)

# Name, architecture, registers, stack and shared memory.
Record = tuple[str, str, int, Optional[int], int]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mib: float


def cost_of(command: list[str]) -> Cost:
    """Through GNU time, because a child's peak memory starts from that of its parent."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%U %S %M", "-o", usage.name, *command], stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        user, system, kib = map(float, usage.read().split())
    return Cost(seconds, user + system, kib / 1024)


def costs_of(commands: list[list[str]], runs: int) -> list[list[float]]:
    """Each command's fastest time and median costs. They take turns, so that a busy machine slows all alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(runs)]
    return [[min(costs).seconds, *(statistics.median(figures) for figures in zip(*costs))] for costs in zip(*rounds)]


def records_of_cuobjdump(program: str, library: str) -> tuple[collections.Counter[Record], int]:
    """Its kernels, and the number of its device functions, which have no constant bank for parameters."""
    text = subprocess.run([program, "-res-usage", library], capture_output=True, text=True, check=True).stdout
    records: collections.Counter[Record] = collections.Counter()
    arch, device_functions = "", 0
    for new_arch, name, registers, stack, shared_text, rest in FUNCTION.findall(text):
        if new_arch:
            arch = new_arch
        elif "CONSTANT[0]" not in rest:
            device_functions += 1
        else:
            shared = int(shared_text)
            if int(arch[3:].rstrip("af")) >= 90 and shared >= RESERVED_SHARED_BYTES:
                shared -= RESERVED_SHARED_BYTES
            records[name, arch, int(registers), int(stack) if stack.isdigit() else None, shared] += 1
    return records, device_functions


def records_of_inspect(program: str, library: str) -> collections.Counter[Record]:
    def reduced(item: dict[str, Any]) -> Any:
        if "resources" not in item:
            return item
        resources = item["resources"]
        return item["name"], item["arch"], *(resources[key] for key in ("registers", "stack_bytes",
                                                                        "static_shared_bytes"))

    text = subprocess.run([program, "inspect", library, "--format", "json"], stdout=subprocess.PIPE, check=True).stdout
    return collections.Counter(json.loads(text, object_hook=reduced)["kernels"])


def compare_figures(program: str, cuobjdump: str, libraries: dict[str, str]) -> bool:
    print("| library | cuobjdump's kernels | its device functions | differ or missing | only inspect finds |")
    print("| --- | --- | --- | --- | --- |")
    same = True
    for name, library in libraries.items():
        theirs, device_functions = records_of_cuobjdump(cuobjdump, library)
        ours = records_of_inspect(program, library)
        missing = theirs - ours
        print(f"| {name} | {sum(theirs.values()):,} | {device_functions:,} | {sum(missing.values()):,} "
              f"| {sum((ours - theirs).values()):,} |", flush=True)
        for record in list(missing)[:3]:
            namesakes = [other[2:] for other in ours if other[:2] == record[:2]]
            print(f"cuobjdump has {record}; inspect has {namesakes}", file=sys.stderr)
        same = same and not missing
    return same


def compare_costs(program: str, cuobjdump: str, libraries: dict[str, str], runs: int) -> None:
    print("\n| library | program | fastest, s | median, s | CPU, s | MiB |\n| --- | --- | --- | --- | --- | --- |")
    for name, library in libraries.items():
        theirs, ours = costs_of([[cuobjdump, "-res-usage", library], [program, "inspect", library]], runs)
        ratios = [their / our for their, our in zip(theirs, ours)]
        for label, (fastest, median, cpu, mib) in ("cuobjdump", theirs), ("inspect", ours), ("ratio", ratios):
            print(f"| {name} | {label} | {fastest:.2f} | {median:.2f} | {cpu:.2f} | {mib:.1f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("cuobjdump")
    parser.add_argument("--libraries", type=pathlib.Path, default="/usr/local/cuda/lib64")
    parser.add_argument("--compare", nargs="*", default=["cublas", "cublasLt", "cusparse", "cusolver", "cufft"])
    parser.add_argument("--time", nargs="*", default=["cublas", "cusparse"])
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()

    def paths(names: list[str]) -> dict[str, str]:
        return {name: str(options.libraries / f"lib{name}.so") for name in names}

    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    same = compare_figures(options.program, options.cuobjdump, paths(options.compare))
    compare_costs(options.program, options.cuobjdump, paths(options.time), options.runs)
    print(f"\n{options.runs} runs each on {len(os.sched_getaffinity(0))} cores; load {os.getloadavg()[0]:.1f}.")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Scores the model on recordings that record.py made, from their counters alone. Needs no GPU."""
import argparse
import json
import math
import pathlib
import statistics
import subprocess
import tempfile
from typing import Any, Optional

Json = dict[str, Any]
CLEAR, FLAT = 0.7, 0.3  # slopes


def slope_to_nearest(points: list[Json], varied: str) -> Optional[float]:
    base = points[0]
    nearest = max((point for point in points if point[varied] < base[varied]), key=lambda point: int(point[varied]),
                  default=None)
    if nearest is None:
        return None
    return math.log(nearest["time_us"] / base["time_us"]) / math.log(base[varied] / nearest[varied])


def class_of(points: list[Json], start_share: float) -> Optional[str]:
    """What the experiments show. None at a knee, or where one of them could not be made."""
    by_blocks, by_sms = (slope_to_nearest(points, key) if points else None for key in ("blocks_per_sm", "sms"))
    if by_blocks is None or by_sms is None or FLAT < by_blocks < CLEAR:
        return None
    if by_blocks >= CLEAR or start_share >= 0.9:
        return "latency"
    return "sm" if by_sms >= CLEAR else "memory_system" if by_sms <= FLAT else None


def side_of(bottleneck: Json) -> str:
    """The verdict in the terms that experiments can tell apart."""
    if bottleneck["verdict"] in ("latency", "unknown"):
        return str(bottleneck["verdict"])
    return "memory_system" if bottleneck["limiter"] in ("dram", "l2") else "sm"


def judged(program: str, recording: Json, device: str) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        blind = pathlib.Path(folder, "blind.json")
        blind.write_text(json.dumps({**recording, "kernels": [{**k, "experiments": []} for k in recording["kernels"]]}))
        output = subprocess.run([program, "analyze", blind, "--device", device, "--format", "json"],
                                stdout=subprocess.PIPE, check=True).stdout
    return list(json.loads(output)["kernels"])


def errors_of(kernel: Json, points: list[Json], varied: str, curve: str) -> list[float]:
    predicted = {point[varied]: point["time_us"] / kernel["time_us"] for point in kernel["what_if"][curve]}
    return [abs(predicted[point[varied]] * points[0]["time_us"] / point["time_us"] - 1)
            for point in points if point[varied] < points[0][varied]]


def score(pairs: list[tuple[Json, list[Json]]]) -> Json:
    """`pairs` holds each judged kernel with its experiments. Errors are the median and the 90th percentile."""
    classes = [(kernel, class_of(points, kernel["utilization"]["block_start"])) for kernel, points in pairs]
    wrong = [kernel for kernel, measured in classes if measured not in (None, side_of(kernel["bottleneck"]))]
    result: Json = {"kernels": len(pairs), "clear": sum(measured is not None for _, measured in classes),
                    "wrong": {kernel["name"]: kernel["bottleneck"]["confidence"] for kernel in wrong}}
    for name, varied, curve in (("fewer_blocks", "blocks_per_sm", "occupancy"), ("fewer_sms", "sms", "sms")):
        errors = sorted(error for kernel, points in pairs for error in errors_of(kernel, points, varied, curve))
        result[name] = [round(statistics.median(errors), 3), round(errors[int(0.9 * len(errors))], 3)]
    return result


def score_of(program: str, *paths: pathlib.Path) -> Json:
    """Each file is named NAME.GPU.json."""
    pairs: list[tuple[Json, list[Json]]] = []
    for path in paths:
        recording = json.loads(path.read_text())
        pairs += zip(judged(program, recording, path.suffixes[-2][1:]),
                     (kernel["experiments"] for kernel in recording["kernels"]))
    return score(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("recordings", nargs="+", type=pathlib.Path, metavar="NAME.GPU.json")
    options = parser.parse_args()
    print(json.dumps(score_of(options.program, *options.recordings)))


if __name__ == "__main__":
    main()

"""The recorded kernels that the model is fitted to, and what was measured of each."""
import json
import math
import pathlib
import subprocess
from collections.abc import Iterator
from typing import Any, NamedTuple, Optional

Json = dict[str, Any]
DATA = pathlib.Path(__file__).resolve().parents[2] / "tests/data"
OTHER_GPU = {"h100": "h200", "h200": "h100"}


class Target(NamedTuple):
    """One measured figure that the model should predict."""
    kernel: str  # Whatever shares it is fitted to, or left out, together.
    family: str
    kind: str
    value: float  # NaN where nothing was measured


class Recording(NamedTuple):
    report: Json  # with the experiments to predict
    gpu: str
    targets: list[Target]  # in the order of the results of predictions.cpp


def analyzed(program: str, file: pathlib.Path, gpu: str, *flags: str) -> Json:
    command = [program, "analyze", str(file), "--device", gpu, "--format", "json", *flags]
    return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def targets_of(kernel: Json, family: str, time_us: float, to_other_gpu: Optional[float]) -> Iterator[Target]:
    """The kernel's first experiment is the launch as it was counted."""
    name = kernel["name"].removesuffix("_cured")
    yield Target(name, family, "time", time_us)
    yield Target(name, family, "other GPU", to_other_gpu or math.nan)
    for point in kernel["experiments"]:
        base = kernel["experiments"][0]
        kind = ("fewer SMs" if point["sms"] < base["sms"] else
                "fewer blocks" if point["blocks_per_sm"] < base["blocks_per_sm"] else "more blocks")
        yield Target(name, family, kind, math.nan if point is base else point["time_us"] / base["time_us"])


def library(program: str) -> Iterator[Recording]:
    reports = {gpu: analyzed(program, DATA / f"corpus/library.{gpu}.json", gpu) for gpu in OTHER_GPU}
    for gpu, report in reports.items():
        targets: list[Target] = []
        for kernel, there in zip(report["kernels"], reports[OTHER_GPU[gpu]]["kernels"], strict=True):
            # A library may choose another kernel for another GPU.
            is_same = all(kernel[key] == there[key] for key in ("name", "launch", "resources"))
            ratio = there["time_us"] / kernel["time_us"] if is_same else None
            targets += targets_of(kernel, "library", kernel["time_us"], ratio)
        yield Recording(report, gpu, targets)


def corpus_experiments(case: Json, blocks_per_sm: int, sms: int) -> list[Json]:
    """Those on fewer SMs were made only with the launch as written."""
    points = [{"blocks_per_sm": int(blocks), "sms": sms, "time_us": time_us}
              for blocks, time_us in case["times_by_blocks"].items()]
    points.sort(key=lambda point: bool(point["blocks_per_sm"] != blocks_per_sm))
    if blocks_per_sm != case["recorded"][0]["blocks_per_sm"]:
        return [point for point in points if point["blocks_per_sm"] >= blocks_per_sm]
    return points + [{"blocks_per_sm": blocks_per_sm, "sms": int(fewer), "time_us": time_us}
                     for fewer, time_us in case["times_by_sms"].items()]


def corpus(program: str, name: str) -> Recording:
    """Each launch was counted by Nsight Compute as written, and again at low occupancy."""
    report = analyzed(program, DATA / f"corpus/{name}.csv", "h100")
    kernels, targets = [], list[Target]()
    for case in json.loads((DATA / f"corpus/{name}.json").read_text()):
        for launch in case["recorded"]:
            points = corpus_experiments(case, launch["blocks_per_sm"], report["devices"][0]["sm_count"])
            kernels.append({**report["kernels"][launch["id"]], "name": case["name"], "experiments": points})
            ratio = case["h200_time_us"] / case["time_us"] if launch is case["recorded"][0] else None
            targets += targets_of(kernels[-1], "corpus", kernels[-1]["time_us"], ratio)
    return Recording({**report, "kernels": kernels}, "h100", targets)


def counted(program: str, file: pathlib.Path) -> Recording:
    report = analyzed(program, file, "h100")
    return Recording(report, "h100", [target for kernel in report["kernels"]
                                      for target in targets_of(kernel, "textbook", kernel["time_us"], None)])


def refer_to(duration_us: float, counters: Json) -> None:
    """A simulation's shares are of its predicted time, which would bring the table's last values into the fit."""
    stretch = duration_us / counters["duration_us"]
    clock_mhz = round(counters["cycles"] / counters["duration_us"])
    shares = {name: float(f"{share / stretch:.3g}") for name, share in counters.items() if name.endswith("_busy")}
    counters.update(shares, duration_us=duration_us, cycles=clock_mhz * duration_us)


def simulated(program: str, launches: pathlib.Path, measured: Recording) -> Recording:
    """Simulations are made anew, so that the fit is to the simulator as it is. It uses no fitted constant."""
    report = analyzed(program, launches, "h100", "--no-gpu")
    truths = {kernel["name"]: kernel for kernel in reversed(measured.report["kernels"])}
    targets: list[Target] = []
    for kernel in report["kernels"]:
        truth = truths[kernel["name"]]
        kernel["experiments"] = truth["experiments"]
        time_us = truth["experiments"][0]["time_us"] if truth["experiments"] else truth["time_us"]
        refer_to(10 * time_us, kernel["simulation"]["counters"])  # so long that no unit is full
        targets += targets_of(kernel, "simulated", time_us, None)
    return Recording(report, "h100", targets)


def without(prefixes: tuple[str, ...], family: str, recording: Recording) -> Recording:
    """Most exports lack some counters, so the model is fitted to such kernels too."""
    kernels = [{**kernel, "counters": {name: value for name, value in kernel["counters"].items()
                                       if not name.startswith(prefixes)}} for kernel in recording.report["kernels"]]
    # Without stalls no time is predicted.
    targets = [target._replace(family=family, value=math.nan if target.kind == "time" else target.value)
               for target in recording.targets]
    return Recording({**recording.report, "kernels": kernels}, recording.gpu, targets)


def recordings(program: str) -> list[Recording]:
    on_h100, on_h200 = library(program)
    general = corpus(program, "kernels")
    sources = {DATA / "corpus/launches.json": general}
    for launches in (DATA / "textbook/launches.json", DATA / "pairs/pairs.json"):
        sources[launches] = counted(program, launches.with_suffix(".h100.json"))
    return [on_h100, on_h200, corpus(program, "hopper"), *sources.values(),
            *(simulated(program, launches, measured) for launches, measured in sources.items()),
            *(without(("load",), "no latency", each) for each in (on_h100, general)),
            *(without(("load", "stall_"), "no stalls", each) for each in (on_h200, general))]

#!/usr/bin/env python3
"""Shows how time and memory grow when each kind of input is made ten times larger. Needs GNU time, and no GPU."""
import argparse
import gzip
import json
import pathlib
import subprocess
import tempfile
import time

DATA = pathlib.Path(__file__).resolve().parent.parent / "tests/data"
LAUNCH = {"grid": 65536, "block": 256, "registers": 32, "bytes": 2**30, "flops": 0, "bytes_in_flight": 4}


def launch_file(count: int) -> str:
    return json.dumps([{"name": f"k{index}", **LAUNCH} for index in range(count)], indent=2)


def ncu_export(count: int) -> str:
    header, units, *rows = (DATA / "corpus/kernels.csv").read_text().splitlines()
    rows = [f"{index},{rows[index % len(rows)].split(',', 1)[1]}" for index in range(count)]
    return "\n".join([header, units, *rows])


def compiler_log(count: int) -> str:
    return "".join(f"ptxas info    : Compiling entry function 'k{index}' for 'sm_90'\n"
                   f"ptxas info    : Used {16 + index % 200} registers\n" for index in range(count))


def trace(count: int) -> str:
    document = json.loads(gzip.decompress((DATA / "imports/pytorch_trace.json.gz").read_bytes()))
    events = [event for event in document["traceEvents"] if event.get("cat") == "kernel"]
    document["traceEvents"] = [{**events[index % len(events)], "ts": 100 * index} for index in range(count)]
    return json.dumps(document)


def profile(count: int) -> str:
    document = json.loads((DATA / "version_1/profile.json").read_text())
    document["curves"] = [{"name": f"c{index}", "x": "x", "y": "y", "points": [[1, 2]] * 10} for index in range(count)]
    return json.dumps(document)


def policy(count: int) -> str:
    return json.dumps({"rules": [{"kernels": f"k{index}", "max_registers": 255} for index in range(count)]})


def cost(words: list[str], folder: pathlib.Path) -> tuple[float, float]:
    """The least seconds and MiB of three runs."""
    costs = []
    for _ in range(3):
        start = time.perf_counter()
        result = subprocess.run(["time", "-f", "%M", *words], cwd=folder, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, text=True, check=True)
        costs.append((time.perf_counter() - start, int(result.stderr.split()[-1]) / 1024))
    return min(costs)


def costs_at(program: str, scale: int, folder: pathlib.Path) -> dict[str, tuple[float, float]]:
    for name, text in (("launches.json", launch_file(100 * scale)), ("export.csv", ncu_export(100 * scale)),
                       ("build.log", compiler_log(1000 * scale)), ("trace.json", trace(20_000 * scale)),
                       ("profile.json", profile(100 * scale)), ("policy.json", policy(100 * scale))):
        (folder / name).write_text(text)
    commands = {"100 launches": "analyze launches.json", "an export of 100": "analyze export.csv -o report.json",
                "a report of 100, as HTML": "report report.json --format html",
                "a diff of 100": "diff report.json report.json", "a log of 1,000": "inspect build.log --format json",
                "a trace of 20,000": "analyze trace.json", "a profile of 100 curves": "devices profile.json",
                "100 rules on 1,000 kernels": "check build.log --policy policy.json"}
    return {name: cost([program, *command.split()], folder) for name, command in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=pathlib.Path)
    program = str(parser.parse_args().program.resolve())
    with tempfile.TemporaryDirectory() as folder:
        usual, large = (costs_at(program, scale, pathlib.Path(folder)) for scale in (1, 10))
    print("| input | seconds | at ten times | MiB | at ten times |\n| --- | --- | --- | --- | --- |")
    for name, (seconds, memory) in usual.items():
        slower, larger = large[name][0] / seconds, large[name][1] / memory
        print(f"| {name} | {seconds:.3f} | {slower:.1f}x | {memory:.0f} | {larger:.1f}x |")


if __name__ == "__main__":
    main()

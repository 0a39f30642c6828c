"""Times each command beside its Python function, on a small and a large input, and a first `simulate` beside a repeat.

usage: interfaces.py [--gpu] [--library FILE] [--kernels N] [--ranks N] [--turns N] [COMMAND...].
Needs the installed package, and nvcc or NVRTC. What needs a GPU is timed only with --gpu.

The command is the package's own binary, started directly and writing to /dev/null. Each case is timed twice: as text,
against `str()` of the function's report; and as JSON, against `to_dict()`, which also parses all of it.
"""
import argparse
import ctypes
import functools
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import warpbound
from scaling import write_ranks
from warpbound.paths import PROGRAM

EXAMPLES = pathlib.Path(__file__).resolve().parent.parent / "examples"
# In each turn a case is run again and again for this long, and at least once.
TURN_SECONDS = 0.17
# These print no report, so they have no JSON.
PLAIN_COMMANDS = ("schema", "completion")
FILL_PTX = b""".version 7.0 .target sm_75 .address_size 64
.visible .entry fill(.param .u64 out) {
  .reg .u32 thread, block, index; .reg .u64 base, address;
  ld.param.u64 base, [out]; mov.u32 thread, %tid.x; mov.u32 block, %ctaid.x;
  mad.lo.u32 index, block, 256, thread; mad.wide.u32 address, index, 4, base; st.global.u32 [address], index; ret;
}"""
FILL_BLOCKS = 65536


class Case(NamedTuple):
    size: str
    words: list[object]
    function: Callable[[], warpbound.Report] | None = None


def case(size: str, words: list[object], function: Callable[..., warpbound.Report], *inputs: object,
         **keywords: Any) -> Case:
    return Case(size, words, functools.partial(function, *inputs, **keywords))


def run(words: list[object]) -> None:
    if subprocess.run([PROGRAM, *map(str, words)], stdout=subprocess.DEVNULL, check=False).returncode > 1:
        raise SystemExit(f"failed: {words}")


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(turns: int, *works: Callable[[], object]) -> list[float]:
    """The works take turns, so that a busy machine slows them alike. Each turn's first run warms the caches."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(turns):
        for work, own in zip(works, times):
            turn: list[float] = []
            while sum(turn) < TURN_SECONDS:
                turn.append(seconds_of(work))
            own += turn[1:] or turn
    return [statistics.median(own) for own in times]


def cuda(name: str, *arguments: object) -> None:
    if status := getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments):
        raise SystemExit(f"{name} failed with error {status}")


@functools.cache
def fill_kernel() -> tuple[ctypes.c_void_p, ctypes.c_void_p]:
    """Returns a kernel and its buffer. It uses no framework, whose start would hide the command's own time."""
    context, module, function, buffer = (ctypes.c_void_p() for _ in range(4))
    cuda("cuInit", 0)
    cuda("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    cuda("cuCtxSetCurrent", context)
    cuda("cuModuleLoadData", ctypes.byref(module), FILL_PTX)
    cuda("cuModuleGetFunction", ctypes.byref(function), module, b"fill")
    cuda("cuMemAlloc_v2", ctypes.byref(buffer), ctypes.c_size_t(4 * 256 * FILL_BLOCKS))
    return function, buffer


def launch(launches: int) -> None:
    function, buffer = fill_kernel()
    parameters = ctypes.pointer(ctypes.pointer(buffer))
    for _ in range(launches):
        cuda("cuLaunchKernel", function, FILL_BLOCKS, 1, 1, 256, 1, 1, 0, None, parameters, None)
    cuda("cuCtxSynchronize")


def profile_launches(launches: int) -> warpbound.Report:
    with warpbound.profile() as recording:
        launch(launches)
    return recording.report


def saved_build(folder: pathlib.Path, kernels: int, registers: int) -> pathlib.Path:
    """The saved inspection of a compiler's log, which lies beside it."""
    log = folder / f"{kernels}_{registers}.log"
    log.write_text("".join(f"ptxas info : Compiling entry function '_Z1kILi{index}EEvPf' for 'sm_90'\n"
                           f"ptxas info : Used {registers + index % 64} registers\n" for index in range(kernels)))
    run(["inspect", log, "--block", 256, "-o", log.with_suffix(".json")])
    return log.with_suffix(".json")


def cases(folder: pathlib.Path, options: argparse.Namespace) -> Iterator[Case]:
    yield case("small", ["occupancy", "--arch=sm_90", "--block=256", "--registers=64"], warpbound.occupancy,
               arch="sm_90", block=256, registers=64)
    yield case("large", ["occupancy", "--device=h100", "--block=128", "--registers=96", "--grid=1000", "--cluster=2"],
               warpbound.occupancy, device="h100", block=128, registers=96, grid=1000, cluster=2)

    launches = EXAMPLES / "launches.json"
    on_cpu = [launches, "--no-gpu", "--device=h100"]
    yield case("small", ["analyze", *on_cpu, "--only=copy_float"], warpbound.simulate, launches, device="h100",
               only="copy_float")
    yield case("large", ["analyze", *on_cpu], warpbound.simulate, launches, device="h100")
    for size, blocks in (("small", "128,256"), ("large", "32:1024:32")):
        yield case(size, ["sweep", *on_cpu, "--only=copy_float", f"--block={blocks}"], warpbound.sweep, launches,
                   no_gpu=True, device="h100", only="copy_float", block=blocks)

    for size, count in (("small", 5), ("large", options.kernels)):
        old, new = (saved_build(folder, count, registers) for registers in (32, 40))
        log = new.with_suffix(".log")
        yield case(size, ["inspect", log, "--block=256"], warpbound.inspect, log, block=256)
        yield case(size, ["report", new], warpbound.load, new)
        yield case(size, ["diff", old, new], warpbound.diff, old, new)
        yield case(size, ["check", new, "--baseline", old], warpbound.check, new, baseline=old)
    if options.library:
        yield case("library", ["inspect", options.library], warpbound.inspect, options.library)
    if not options.commands or "report" in options.commands:
        ranks = [folder / name for name in write_ranks(str(PROGRAM), folder, options.ranks)]
        yield case(f"{options.ranks} ranks", ["report", *ranks], warpbound.load, *ranks)
    yield Case("small", ["devices", "h100"])
    yield Case("large", ["devices"])
    yield Case("none", ["schema"])
    yield Case("none", ["completion", "bash"])
    if options.gpu:
        yield from gpu_cases()


def gpu_cases() -> Iterator[Case]:
    launches = EXAMPLES / "launches.json"
    yield Case("none", ["doctor"])
    yield Case("small, GPU", ["analyze", launches, "--only=copy_float"])
    yield Case("large, GPU", ["analyze", launches])
    for size, blocks in (("small, GPU", "128,256"), ("large, GPU", "32:1024")):
        yield case(size, ["sweep", launches, "--only=copy_float", f"--block={blocks}"], warpbound.sweep, launches,
                   only="copy_float", block=blocks)
    for size, count in (("small", 1), ("large", 100)):
        program: list[object] = ["profile", sys.executable, __file__, "--launch"]
        yield case(f"{size}, analyze()", [*program, count], warpbound.analyze, functools.partial(launch, count))
        yield case(f"{size}, profile()", [*program, 100 * count], profile_launches, 100 * count)
    yield Case("none", ["calibrate"])


def cells(each: Case, turns: int, format: str, use: Callable[[warpbound.Report], object]) -> list[str]:
    name, *rest = each.words
    if name in PLAIN_COMMANDS and format != "text":
        return ["", "", ""]
    command = functools.partial(run, each.words if name in PLAIN_COMMANDS else [name, f"--format={format}", *rest])
    if each.function is None:
        return [f"{1e3 * median_seconds(turns, command)[0]:.4g}", "", ""]
    function = each.function
    outside, inside = median_seconds(turns, command, lambda: use(function()))
    return [f"{1e3 * outside:.4g}", f"{1e3 * inside:.4g}", f"{inside / outside:.3f}"]


def time_the_compile_cache(folder: pathlib.Path, turns: int) -> None:
    simulate = functools.partial(warpbound.simulate, EXAMPLES / "kernels.cu", kernel="copy<float>", grid="256K",
                                 block=256, args=["float[64M]:random", "float[64M]"], device="h100")
    firsts = []
    for turn in range(turns):
        os.environ["WARPBOUND_CACHE"] = str(folder / f"empty{turn}")
        firsts.append(seconds_of(simulate))
    first, (repeat,) = statistics.median(firsts), median_seconds(turns, simulate)
    print(f"\nsimulate: {1e3 * first:.4g} ms at first, {1e3 * repeat:.4g} ms again: {first / repeat:.0f} times faster")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", help="only these")
    parser.add_argument("--gpu", action="store_true", help="also time what needs a GPU")
    parser.add_argument("--library", help="a large binary to inspect, such as libcublasLt.so")
    parser.add_argument("--kernels", type=int, default=5000, help="in a large log or report")
    parser.add_argument("--ranks", type=int, default=1024, help="in a large job")
    parser.add_argument("--turns", type=int, default=3, help="that each command and its function take")
    parser.add_argument("--launch", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launch:
        return launch(options.launch)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WARPBOUND_CACHE"] = folder
        print("| command | input | text, ms | Python | ratio | JSON, ms | Python | ratio |\n" + 8 * "| --- " + "|")
        for each in cases(pathlib.Path(folder), options):
            if not options.commands or each.words[0] in options.commands:
                row = [str(each.words[0]), each.size, *cells(each, options.turns, "text", str),
                       *cells(each, options.turns, "json", warpbound.Report.to_dict)]
                print("|", " | ".join(row), "|", flush=True)
        if not options.commands or "analyze" in options.commands:
            time_the_compile_cache(pathlib.Path(folder), options.turns)


if __name__ == "__main__":
    main()

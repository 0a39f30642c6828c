"""Saved reports for the tests of check, diff and the writers."""
import collections
import functools
import json
import tarfile

from harness import DATA, ROOT, ProgramTest

H100 = json.loads((ROOT / "devices/h100.json").read_text())
AWKWARD_NAMES = [
    "</script><img src=x onerror=alert(1)><!--",
    'say "hi" & \'bye\' ]]>',
    "a|b `c` *d* [e](f) @g",
    "=SUM(1,2)+3",
    "back\\slash, {x}",
    "größe_核",
    "two\nlines\x1b[31m",
    "twin",
    "twin",
]
# As the exports spell their keys: control characters become visible, and a repeated name is numbered.
AWKWARD_KEYS = [name.replace("\n", "\\x0a").replace("\x1b", "\\x1b") + "@sm_90" for name in AWKWARD_NAMES]
AWKWARD_KEYS[-1] += "#2"


def built(name="k", registers=64, block=256, shared=0, stack=0, spills=0, **more):
    """A kernel as a compiler reports it."""
    return {"name": name, "demangled": name, "arch": "sm_90", "launch": {"block": block and [block, 1, 1]},
            "resources": {"registers": registers, "static_shared_bytes": shared, "stack_bytes": stack,
                          "spill_store_bytes": spills}, **more}


def timed(name="k", time_us=1000, spread=0.01, cache="warm", **resources):
    """A copy of 1 GiB with 4 bytes in flight per thread, which at 1,000 us is latency-bound on an H100."""
    kernel = built(name, **resources)
    kernel["launch"]["grid"] = [524288, 1, 1]
    return {**kernel, "device": 0, "time_us": time_us, "timing": {"spread": spread, "cache": cache},
            "declared": {"bytes": 2**30, "flops": 2**27, "bytes_in_flight": 4}}


def profiled(name, ranges, launches=10, **resources):
    """A kernel of a program, all of whose launches were made in these ranges."""
    total_us = 1000 * launches
    return {**timed(name, **resources), "timing": {"launch_count": launches, "total_us": total_us},
            "scopes": [{"name": each, "total_us": total_us} for each in ranges]}


def program_of(kernels, **more):
    totals = collections.Counter()
    for kernel in kernels:
        totals.update({scope["name"]: scope["total_us"] for scope in kernel["scopes"]})
    return {"launch_count": sum(kernel["timing"]["launch_count"] for kernel in kernels),
            "kernel_time_us": sum(kernel["timing"]["total_us"] for kernel in kernels),
            "scopes": [{"name": name, "total_us": total} for name, total in totals.most_common()], **more}


@functools.cache
def recorded_steps():
    """What `profile` recorded of PyTorch programs on an H100, by their names."""
    with tarfile.open(DATA / "steps/h100.tar.xz") as archive:
        return {member.name.removesuffix(".json"): json.load(archive.extractfile(member)) for member in archive}


class SavedReportTest(ProgramTest):
    def save(self, name, *kernels, run=None):
        """A report of bare observations, which every command but `report` assesses as it reads them."""
        return self.write(name, {"format": "warpbound-report", "version": 1, "devices": [H100],
                                 "runs": [{"command": "analyze", **(run or {})}], "kernels": kernels})

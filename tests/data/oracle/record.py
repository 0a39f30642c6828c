#!/usr/bin/env python3
"""Runs a launch file on a GPU with CuPy and saves what it leaves in its buffers. usage: record.py LAUNCHES OUTPUT

For each buffer of each launch, the output has its size in 8 bytes and then its contents; the size is 0 if it did not
change. Nothing of the simulator is used: the buffers are filled by the kernel that fills them for a measurement.
"""
from __future__ import annotations

import functools
import json
import pathlib
import re
import struct
import subprocess
import sys
import tempfile
from typing import Any

import cupy
import numpy

HELPERS = pathlib.Path(__file__).resolve().parents[3] / "analyzer/gpu/runner/helpers.cu"
# The name in a launch file, the name in helpers.cu, and the code for `struct`.
TYPES = {"char": ("int8", "b"), "uchar": ("uint8", "B"), "short": ("int16", "h"), "int": ("int32", "i"),
         "uint": ("uint32", "I"), "ulong": ("uint64", "Q"), "half": ("half", "e"), "bfloat16": ("bfloat16", "H"),
         "float": ("float32", "f"), "double": ("float64", "d")}
FILLS = ("zeros", "random", "iota", "permutation", "constant")


@functools.cache
def module_of(source: pathlib.Path) -> Any:
    macros = [f"-DTYPE_{name}={index}" for index, (name, _) in enumerate(TYPES.values())]
    macros += [f"-DFILL_{name}={index}" for index, name in enumerate(FILLS)]
    cubin = pathlib.Path(tempfile.mkdtemp()) / "module.cubin"
    subprocess.run(["nvcc", "-arch=sm_90a", "-std=c++17", "-cubin", "-o", cubin, source, *macros], check=True)
    return cupy.RawModule(path=str(cubin))


def by_value(data: bytes) -> Any:
    return numpy.frombuffer(data, dtype=numpy.dtype([("bytes", "u1", (len(data),))])).copy()


def packed(text: str, buffers: list[Any]) -> tuple[str, list[Any]]:
    """An argument as a format for `struct` and its values. Its buffers are made and filled on the way."""
    if text.startswith("{"):
        members = [packed(member.strip(), buffers) for member in text[1:-1].split(",")]
        return "".join(code for code, _ in members) + "0Q", [value for _, values in members for value in values]
    if buffer := re.fullmatch(r"(\w+)\[(\d+)\](?::(\w+))?", text):
        size, count = struct.calcsize(TYPES[buffer[1]][1]), int(buffer[2])
        buffers.append(cupy.zeros(size * count, "u1"))
        contents = struct.pack("QQQddiii0Q", count, len(buffers), 0, 0, 0, list(TYPES).index(buffer[1]), size,
                               FILLS.index(buffer[3] or "zeros"))
        fill = module_of(HELPERS).get_function("warpbound_fill")
        fill((64,), (256,), (buffers[-1], numpy.uint64(0), by_value(contents)))
        return "Q", [buffers[-1].data.ptr]
    name, value = text.split("=")
    return TYPES[name][1], [json.loads(value)]


def record(launch: dict[str, Any], folder: pathlib.Path) -> bytes:
    buffers: list[Any] = []
    arguments = [by_value(struct.pack(code, *values)) for code, values in (packed(a, buffers) for a in launch["args"])]
    before = [buffer.get().tobytes() for buffer in buffers]
    grid, block = (tuple(numpy.atleast_1d(launch[key]).tolist()) for key in ("grid", "block"))
    kernel = module_of(folder / launch["source"]).get_function(launch["kernel"])
    kernel(grid, block, tuple(arguments), shared_mem=launch.get("dynamic_shared", 0))
    after = [buffer.get().tobytes() for buffer in buffers]
    changed = [b"" if new == old else new for old, new in zip(before, after)]
    return b"".join(struct.pack("Q", len(contents)) + contents for contents in changed)


if __name__ == "__main__":
    launches = pathlib.Path(sys.argv[1])
    recordings = [record(launch, launches.parent) for launch in json.loads(launches.read_text())]
    pathlib.Path(sys.argv[2]).write_bytes(b"".join(recordings))

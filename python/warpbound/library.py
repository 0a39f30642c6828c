"""Calls the library that records this process."""
import contextlib
import ctypes
import enum
import functools
import json
import os
import sys
import threading
from collections.abc import Iterator, Mapping

from .errors import InputError, MachineError, error_of
from .program import NATIVE
from .wheels import wheel_environment

LIBRARY = NATIVE / "lib/warpbound/libwarpbound_inject.so"
IN_USE = threading.Lock()


class Step(enum.IntEnum):
    END = 0
    CALL = 1
    ASK_AGAIN = 2


@functools.cache
def library() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise MachineError("this warpbound was built without the CUDA Toolkit, so it cannot measure")
    loaded = ctypes.CDLL(str(LIBRARY))
    loaded.warpbound_error.restype = ctypes.c_char_p
    return loaded


def check(status: int) -> None:
    if status != 0:
        raise error_of(status, library().warpbound_error().decode(errors="replace"))


@contextlib.contextmanager
def variables(values: Mapping[str, str]) -> Iterator[None]:
    """Sets those that are not set, for a while."""
    added = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def may_displace_torch() -> bool:
    """PyTorch's profiler keeps its place in CUPTI after it has ended, and CUPTI cannot say whether it has."""
    torch = sys.modules.get("torch")
    if torch is not None and torch.autograd._profiler_enabled():
        raise InputError("PyTorch's profiler is running, and a process can have only one profiler at a time")
    return torch is not None


@contextlib.contextmanager
def recorded(settings: Mapping[str, object]) -> Iterator[None]:
    if not IN_USE.acquire(blocking=False):
        raise InputError("warpbound is already recording this process")
    with contextlib.ExitStack() as stack:
        stack.callback(IN_USE.release)
        stack.callback(library().warpbound_end)  # first, since an interrupt is raised as soon as the next call returns
        with variables(wheel_environment()):
            check(library().warpbound_begin(json.dumps(settings).encode(), may_displace_torch()))
        yield


def wants_another_call() -> bool:
    """First waits for the GPU."""
    step = ctypes.c_int(Step.ASK_AGAIN)
    while step.value == Step.ASK_AGAIN:
        check(library().warpbound_after_call(ctypes.byref(step)))
    return step.value == Step.CALL

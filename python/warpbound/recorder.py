"""Calls the injected library, which records this process's launches."""
import contextlib
import ctypes
import enum
import functools
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping

from .errors import InputError, MachineError, error_of
from .paths import NATIVE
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
    """Sets the environment variables that are not yet set, until the block ends."""
    added = {name: value for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def refuse_if_torch_is_busy() -> None:
    """CUPTI cannot see a profiler that traces no kernels yet, nor the driver whether any stream is being captured."""
    torch = sys.modules.get("torch")
    if torch is None:
        return
    if torch.autograd._profiler_enabled() or getattr(torch.autograd.profiler, "_is_profiler_enabled", False):
        raise InputError("PyTorch's profiler is running, and a process can have only one profiler at a time")
    if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
        raise InputError("nothing runs while a CUDA graph is being captured; measure its replay")


def has_torch_peers() -> bool:
    """Ranks that a program starts by itself have no launcher's variables."""
    distributed = sys.modules.get("torch.distributed")
    return bool(distributed and distributed.is_available() and distributed.is_initialized()
                and distributed.get_world_size() > 1)


@contextlib.contextmanager
def recorded(settings: Mapping[str, object]) -> Iterator[None]:
    if not IN_USE.acquire(blocking=False):
        raise InputError("warpbound is already recording this process")
    with contextlib.ExitStack() as stack:
        stack.callback(IN_USE.release)
        stack.callback(library().warpbound_end)  # This comes first, since an interrupt may follow the next call.
        text = json.dumps({**settings, "has_peers": has_torch_peers()})
        with variables(wheel_environment()):
            check(library().warpbound_begin(text.encode(), "torch" in sys.modules))
        yield


def run_unrecorded(setup: Callable[[], object]) -> None:
    check(library().warpbound_set_in_setup(True))
    setup()
    check(library().warpbound_set_in_setup(False))


def await_gpu() -> Step:
    """Returns whether a recorded function is to be called again."""
    step = ctypes.c_int(Step.ASK_AGAIN)
    while step.value == Step.ASK_AGAIN:
        check(library().warpbound_after_call(ctypes.byref(step)))
    return Step(step.value)

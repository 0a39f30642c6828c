"""Runs the program that the package holds."""
import json
import os
import pathlib
import subprocess
import warnings
from collections.abc import Iterable, Mapping

from .errors import error_of
from .wheels import wheel_environment

NATIVE = pathlib.Path(__file__).parent / "native"
PROGRAM = NATIVE / "bin/warpbound"

Path = str | os.PathLike[str]


def flag_words(flags: Mapping[str, object]) -> list[str]:
    """A list repeats its flag, and None and False leave it out."""
    words = []
    for name, values in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in values if isinstance(values, list) else [values]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return words


def complaint(stderr: str, stdout: str) -> str:
    if stderr or not stdout.startswith("{"):
        return stderr.removeprefix("warpbound: error: ")
    return "\n".join(kernel["error"] for kernel in json.loads(stdout)["kernels"] if kernel["error"])


def output_of(words: Iterable[Path], stdin: str = "") -> str:
    """A report that says a launch is impossible is an answer, not an error."""
    with subprocess.Popen([PROGRAM, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          env=os.environ | wheel_environment(), encoding="utf-8", errors="replace") as process:
        try:
            stdout, stderr = process.communicate(stdin)
        except BaseException:
            process.terminate()  # which lets it remove its temporary files and compilers, as killing would not
            raise
    status, stderr = process.returncode, stderr.strip()
    if status != 0 and not (status == 1 and stdout):
        raise error_of(status, complaint(stderr, stdout) or f"warpbound ended with status {status}")
    if stderr:
        warnings.warn(stderr.removeprefix("warpbound: warning: "), stacklevel=5)
    return stdout


def run(command: str, operands: Iterable[Path], flags: Mapping[str, object], stdin: str = "") -> str:
    return output_of([command, *flag_words(flags), "--", *operands], stdin)

"""Runs one file of program tests, and gives them their common tools. usage: harness.py cli/test_NAME.py [TEST...]"""
import functools
import json
import os
import pathlib
import runpy
import shutil
import subprocess
import sys
import tempfile
import unittest

TESTS = pathlib.Path(__file__).resolve().parent
ROOT = TESTS.parent
DATA = TESTS / "data"
EXAMPLES = ROOT / "examples"
PROGRAM = pathlib.Path(os.environ.get("WARPBOUND", ROOT / "build/bin/warpbound")).resolve()
BUILD = PROGRAM.parent.parent
FAKE_DRIVER = BUILD / "fake_driver"
RUNTIME = BUILD / "lib/warpbound/libwarpbound_cudart.so"
SKIPPED = 77

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "nvcc is not installed")
needs_runtime = unittest.skipUnless(shutil.which("nvcc") and RUNTIME.exists(), "needs nvcc and the stand-in runtime")


def has_nvcc_13():
    return bool(shutil.which("nvcc")) and "release 12." not in subprocess.check_output(["nvcc", "--version"], text=True)


@functools.cache
def why_no_gpu():
    result = subprocess.run([PROGRAM, "sweep", "--probe", "blocks", "--block", "32", "--no-counters"],
                            capture_output=True, text=True, check=False)
    lacks_gpu = any(words in result.stderr for words in ("no NVIDIA driver", "no GPU", "without the CUDA Toolkit"))
    return result.stderr.strip() if lacks_gpu else None


@functools.cache
def schema_validator():
    import jsonschema

    return jsonschema.Draft7Validator(json.loads((ROOT / "reports/report.schema.json").read_text()))


class ProgramTest(unittest.TestCase):
    """Each test has a folder and a profile cache of its own, and sees no GPU."""

    environment = {"CUDA_VISIBLE_DEVICES": ""}

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(contents, (str, bytes)):
            contents = json.dumps(contents)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def run_program(self, *words, status=0, env=None):
        environment = {**os.environ, "WARPBOUND_CACHE": str(self.folder / "cache"), **self.environment, **(env or {})}
        result = subprocess.run([PROGRAM, *map(str, words)], cwd=self.folder, env=environment, capture_output=True,
                                text=True, errors="replace", timeout=300, check=False)
        self.assertEqual(result.returncode, status, result.stderr + result.stdout[:2000])
        return result

    def text(self, *words, **options):
        """Standard output with its line wrapping undone."""
        return " ".join(self.run_program(*words, **options).stdout.split())

    def error(self, *words, status=2, **options):
        return self.run_program(*words, status=status, **options).stderr

    def report(self, command, *words, **options):
        report = json.loads(self.run_program(command, "--format", "json", *words, **options).stdout)
        self.check_schema(report)
        return report

    def kernel(self, *words, **options):
        (kernel,) = self.report(*words, **options)["kernels"]
        return kernel

    def check_schema(self, report):
        schema_validator().validate(report)

    def assert_near(self, value, expected, tolerance):
        self.assertLessEqual(abs(value / expected - 1), tolerance, f"{value} is not near {expected}")


def build_settings():
    return (BUILD / "CMakeCache.txt").read_text()


def is_sanitized():
    return "WARPBOUND_SANITIZE:BOOL=ON" in build_settings()


class InstalledTest(ProgramTest):
    def setUp(self):
        if is_sanitized():
            self.skipTest("a sanitized build needs the sanitizers' runtime")
        super().setUp()

    def call(self, *words):
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def install(self):
        """The prefix of an installation that has been moved."""
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved here")


class GpuTest(ProgramTest):
    environment = {}

    def setUp(self):
        if why_no_gpu():
            self.skipTest(why_no_gpu())
        super().setUp()

    def check_schema(self, report):
        # A GPU server may lack the validator; the tests that need no GPU cover the same writer.
        try:
            super().check_schema(report)
        except ImportError:
            self.assertEqual(report["format"], "warpbound-report")


def verdict_of(kernel):
    return kernel["bottleneck"]["verdict"], kernel["bottleneck"]["limiter"]


def findings_of(kernel):
    return {finding["id"]: finding for finding in kernel["findings"]}


def main():
    module = type(sys)("tests")
    module.__dict__.update(runpy.run_path(str(TESTS / sys.argv[1])))
    result = unittest.main(module, argv=sys.argv[1:], exit=False, verbosity=2).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        return 1
    # The tests of a class that skips as a whole are not counted as run.
    return SKIPPED if len(result.skipped) >= result.testsRun else 0


if __name__ == "__main__":
    sys.exit(main())
